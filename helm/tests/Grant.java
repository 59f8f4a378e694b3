import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/** Takes a broker, and then ACLs in Strimzi's words: "USER TYPE PATTERN NAME OPERATION". */
void main(String[] arguments) throws Exception {
  try (Admin admin = Admin.create(Map.of("bootstrap.servers", arguments[0]))) {
    admin.createAcls(Arrays.stream(arguments).skip(1).map(this::binding).toList()).all().get();
  }
}

AclBinding binding(String acl) {
  String[] words = acl.split(" ");
  PatternType pattern = words[2].equals("prefix") ? PatternType.PREFIXED : PatternType.LITERAL;
  return new AclBinding(
      new ResourcePattern(ResourceType.valueOf(constant(words[1])), words[3], pattern),
      new AccessControlEntry(
          "User:" + words[0], "*", AclOperation.valueOf(constant(words[4])), AclPermissionType.ALLOW));
}

String constant(String camelCase) {
  return camelCase.replaceAll("(?<=[a-z])(?=[A-Z])", "_").toUpperCase(Locale.ROOT);
}
