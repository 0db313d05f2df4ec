# Stands in for Discourse_Segmenter.py. Words in the text choose a behaviour of the real one.
echo "noise on stdout"
[ "$PERL_HASH_SEED" = 0 ] || exit 2
[ "$(ls /sys/class/net)" = lo ] || exit 2
grep -q CRASH "$1" && { echo "IndexError: list index out of range" >&2; exit 1; }
grep -q KEYPRESS "$1" && { read -r key || { echo "EOFError" >&2; exit 1; }; }
[ "$(ulimit -n)" = 4096 ] && [ -n "$JAVA_TOOL_OPTIONS" ] || exit 2
grep -q SIGNALLED "$1" && { echo "CalledProcessError: Command 'java' returned non-zero exit status -9" >&2; exit 1; }
grep -q GREEDY "$1" && { awk 'BEGIN { s = "x"; for (i = 0; i < 28; i++) s = s s }' 2>/dev/null; exit 1; }
grep -q HANG "$1" && sleep 1000
# A paragraph of one token has no boundary candidates.
awk 'BEGIN { RS = "" } NF == 1 && $1 ~ /^([A-Za-z]+|[.!?]+)$/ { exit 1 }' "$1" || { echo "IndexError" >&2; exit 1; }
tr '\n' ' ' <"$1" | LC_ALL=C tr '\200-\377' '?' | sed 's/\([,.]\)/ \1/g; s/"/\\\\\\"/g' >tmp.edu
