package dev.hapax.sdk;

import java.util.List;
import java.util.Optional;

/** A page of a listing, in byte order. Pass {@code next} as {@code after} for the next page. */
public record ObjectPage(List<ObjectInfo> objects, List<String> prefixes, Optional<String> next) {}
