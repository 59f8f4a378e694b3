# From a PromQL query and the scraped $series: each metric or label that the query names and no series has.

# Where a value says what is measured, and not how it went, a healthy cluster must show that value.
def wanted: if .[0] | IN("component", "kind", "area") then "\(.[0])=\"\(.[1])\"" else "\(.[0])=\"" end;

($series | split("\n")) as $lines
| [scan("by \\(([a-z, ]+)\\)")[0] | splits(", *") | "\(.)=\""] as $grouped
| scan("([a-z][a-z0-9_]*)\\{([^}]*)\\}") as [$name, $matchers]
| [$lines[] | select(startswith($name + "{"))] as $found
| if $found == [] then $name
  else
    ($grouped[], ($matchers | scan("([a-z]+)[=!~]+\"([^\"]*)\"") | wanted)) as $pair
    | select($found | any(contains("{" + $pair) or contains("," + $pair)) | not)
    | "\($name) with \($pair)"
  end
