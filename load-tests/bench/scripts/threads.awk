# The CPU of threads that run no Java code, and that JFR therefore does not sample.
# Input: two listings by thread_cpu_ms, before and after. Output: label, stage, ms.

BEGIN { FS = OFS = "\t" }

FILENAME == ARGV[1] { before[$1] = $3; next }

$2 ~ /^rocksdb:/ { rocksdb += $3 - before[$1] }
$2 ~ /^C[12] Compiler/ { compiler += $3 - before[$1] }
$2 ~ /^(GC Thread|G1 |VM Thread|Z[A-Z]|Shenandoah)/ { collector += $3 - before[$1] }
$2 ~ /^JFR / { profiler += $3 - before[$1] }

END {
  print label, "RocksDB's flushes and compactions", rocksdb + 0
  print label, "JIT compiler", compiler + 0
  print label, "garbage collector", collector + 0
  print label, "the profiler's threads", profiler + 0
}
