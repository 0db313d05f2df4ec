# Stands in for Discourse_Parser.py: splits at the first comma, and writes CODRA's format.
echo "Found Unknown relation"
[ -e tmp_sen.prob ] && [ -e tmp_doc.prob ] || exit 1
grep -q HEAP tmp.edu && echo 'Exception in thread "main" java.lang.OutOfMemoryError: Java heap space' >tmp_doc.rel
grep -q SILENT tmp.edu && exit 0  # leaves whatever tmp_doc.dis was there
grep -q EMPTY tmp.edu && { : >tmp_doc.dis; exit 0; }
grep -q STALE tmp.edu && { cp previous.dis tmp_doc.dis; exit 0; }
grep -q Szeryng tmp.edu && { cp recorded.dis tmp_doc.dis; exit 0; }
text=$(cat tmp.edu)
case $text in
*,*) printf '( Root (span 1 2)\n  ( Satellite (leaf 1) (rel2par Condition) (text _!%s,_!) )\n  ( Nucleus (leaf 2) (rel2par span) (text _!%s_!) )\n)\n' "${text%%,*}" "${text#*,}" ;;
*) printf '( Root (span 1 1)\n  ( DUMMY (leaf 1) (rel2par DUMMY) (text _!%s_!) )\n)\n' "$text" ;;
esac >tmp_doc.dis
cp tmp_doc.dis previous.dis
