package dev.hapax.protocol;

import com.google.protobuf.ByteString;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Tells a new enclave process where its host waits. It travels in one environment variable, since
 * Gramine fixes the command line. Each lane connects and sends the token and then its number.
 */
public record Rendezvous(int port, int lanes, ByteString token, String sharedMemory) {
  public static final String VARIABLE = "HAPAX_BRIDGE";
  public static final int MAX_LANES = 32;
  private static final Pattern FORM =
      Pattern.compile("1,(\\d{1,5}),(\\d{1,2}),([0-9a-f]{32}),(hapax-[0-9a-f]{32})");

  public static Rendezvous parse(String text) {
    Matcher parts = FORM.matcher(text);
    Refusal.require(
        parts.matches(), VARIABLE + " is not of version 1: host and enclave do not match");
    int lanes = Integer.parseInt(parts.group(2));
    Refusal.require(lanes >= 1 && lanes <= MAX_LANES, "there are 1 to " + MAX_LANES + " lanes");
    return new Rendezvous(
        Integer.parseInt(parts.group(1)),
        lanes,
        ByteString.fromHex(parts.group(3)),
        parts.group(4));
  }

  public String encode() {
    return "1," + port + "," + lanes + "," + Bytes.hex(token) + "," + sharedMemory;
  }
}
