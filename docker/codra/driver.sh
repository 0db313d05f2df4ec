#!/bin/sh
# CODRA's own entrypoint ignores failures and can print the previous document's tree.
#   wait SECONDS   keep the container alive until nothing has been parsed for that long
#   parse          print the tree of /rst-coherence/input.txt; errors go to stderr
# Exit codes of parse: 10 segmenter failed, 11 parser failed, 12 no tree, 13 killed (memory).
home=/rst-coherence

if [ "$1" = wait ]; then
    # An owner that was killed cannot remove its container, so the container ends itself.
    while sleep "${2:-600}" && [ -e "$home/used" ]; do rm -f "$home/used"; done
    exit 0
fi

stage() {
    python "$2" "$3" </dev/null >"$home/log" 2>&1
    status=$?
    [ "$status" -eq 0 ] && return
    tail -n 20 "$home/log" >&2
    [ "$status" -eq 137 ] && exit 13
    exit "$1"
}

: >"$home/used"
rm -f tmp* "$home"/input.txt.*
# The parser reads these even when no sentence has two EDUs, and then nothing has made them.
: >tmp_sen.prob
: >tmp_doc.prob
stage 10 Discourse_Segmenter.py "$home/input.txt"
stage 11 Discourse_Parser.py tmp.edu
[ -s tmp_doc.dis ] || exit 12
cat tmp_doc.dis
