#!/bin/sh
# CODRA's own entrypoint ignores failures and can print the previous document's tree.
#   wait SECONDS   keep the container alive until nothing has been parsed for that long
#   parse          print the tree of /rst-coherence/input.txt; errors go to stderr
# Exit codes of parse: 10 segmenter failed, 11 parser failed, 12 no tree, 13 out of memory.
home=/rst-coherence

if [ "$1" = wait ]; then
    # An owner that was killed cannot remove its container, so the container ends itself.
    while sleep "${2:-600}" && [ -e "$home/used" ]; do rm -f "$home/used"; done
    exit 0
fi

# The kernel kills Java or Charniak's parser, and Python then reports the signal and exits with 1.
killed='exit status (-9|137)[.]?$|^MemoryError|^OSError.*Cannot allocate memory|std::bad_alloc'
no_heap='java[.]lang[.]OutOfMemoryError|Could not reserve enough space for|insufficient memory for the Java'

# The kernel's count for this container, under either version of cgroups.
memory_kills() {
    grep -hs '^oom_kill ' /sys/fs/cgroup/memory.events /sys/fs/cgroup/memory/memory.oom_control
}

fail() {
    tail -n 20 "$home/log" >&2
    if grep -Eq "$killed|$no_heap" "$home/log" || [ "$(memory_kills)" != "$kills_before" ]; then
        exit 13
    fi
    exit "$1"
}

stage() {
    python "$2" "$3" </dev/null >"$home/log" 2>&1
    status=$?
    # Java's errors go to these files, and Python may carry on as if all were well.
    if grep -Ehs "$no_heap" tmp_*.rel >>"$home/log" || [ "$status" -eq 137 ]; then
        fail 13
    fi
    [ "$status" -eq 0 ] || fail "$1"
}

: >"$home/used"
kills_before=$(memory_kills)
rm -f tmp* "$home"/input.txt.*
# The parser reads these even when no sentence has two EDUs, and then nothing has made them.
: >tmp_sen.prob
: >tmp_doc.prob
stage 10 Discourse_Segmenter.py "$home/input.txt"
stage 11 Discourse_Parser.py tmp.edu
[ -s tmp_doc.dis ] || fail 12
cat tmp_doc.dis
