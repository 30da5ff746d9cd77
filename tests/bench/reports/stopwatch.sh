# shellcheck shell=bash
# Puts a stopwatch on each side of Fathom in plugstack.conf.

install -m 666 /dev/null "$TMPDIR/stopwatch"
cp "$FATHOM_BUILD/tests/reports-stopwatch.so" "$FATHOM_CLUSTER/etc/before.so"
# Slurm refuses a second plugin of the same name.
sed 's/\x00stopwatch\x00/\x00stopwatc2\x00/' "$FATHOM_CLUSTER/etc/before.so" >"$FATHOM_CLUSTER/etc/after.so"
sed -i -e "1i optional $FATHOM_CLUSTER/etc/before.so" -e "\$a optional $FATHOM_CLUSTER/etc/after.so" \
    "$FATHOM_CLUSTER/etc/plugstack.conf"
