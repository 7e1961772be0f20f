#!/bin/sh
# The entry point for the Model Checking Contest. BenchKit starts it in the folder of an instance, and says in the
# environment which examination to answer within which limits. See docs/guides/contest.md.

here=$(dirname "$0")
for folder in "${BK_BIN_PATH:-$here}" "$here" "$here/bin" "$here/target/release"; do
    if [ -f "$folder/spelunk" ] && [ -x "$folder/spelunk" ]; then
        # The program takes the script's place, so that a signal at the time limit reaches it.
        exec "$folder/spelunk" mcc
    fi
done

echo "error: there is no program spelunk in BK_BIN_PATH or beside $0" >&2
echo CANNOT_COMPUTE
exit 2
