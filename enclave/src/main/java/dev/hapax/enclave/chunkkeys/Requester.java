package dev.hapax.enclave.chunkkeys;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Aead;
import dev.hapax.crypto.KeyRegression;
import dev.hapax.enclave.keymgr.ChunkSecret;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.chunkkeys.Ticket;
import dev.hapax.protocol.failure.Reason;

/** The client that a request is from, by the host's word: a tenant and the hash of a key's id. */
record Requester(ByteString tenantId, ByteString name) {
  ByteString encrypt(ChunkSecret secret, Format kind, Ticket ticket) {
    return tickets(secret).encrypt(kind, ticket.toByteArray(), tenantId, name);
  }

  Ticket decrypt(ChunkSecret secret, Format kind, ByteString ticket) {
    try {
      return tickets(secret).decrypt(kind, Ticket.parser(), ticket, tenantId, name);
    } catch (Refusal notOurs) {
      throw new Refusal(
          Reason.FORBIDDEN, "the ticket is not one that this key manager gave this client");
    }
  }

  /** Returns the access key of this version, which all clients of the tenant share. */
  KeyRegression accessAt(ChunkSecret secret, int version) {
    return KeyRegression.at(secret.key().derive("access", tenantId), version);
  }

  private static Aead tickets(ChunkSecret secret) {
    return secret.key().derive("tickets").aead();
  }
}
