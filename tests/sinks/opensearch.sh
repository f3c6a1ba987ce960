#!/usr/bin/env bash
# Runs the sink's tests against a real OpenSearch, which it installs from conda-forge into .cache/.
# Needs micromamba. PYTHON names the interpreter that has Longinus and pytest.
set -euo pipefail
cd "$(dirname "$0")/../.."
python=${PYTHON:-.venv/bin/python}
prefix=$PWD/.cache/opensearch
home=$prefix/libexec/opensearch

if [ ! -x "$home/bin/opensearch" ]; then
    command -v micromamba >/dev/null || { echo "This needs micromamba, to install OpenSearch." >&2; exit 2; }
    micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "opensearch=3"
fi
mkdir -p "$home/plugins"  # the package leaves out this empty folder

work=$(mktemp -d)
server=
finish() {
    if [ -n "$server" ]; then
        kill "$server" 2>/dev/null || true
        wait "$server" || true
    fi
    rm -rf "$work"
}
trap finish EXIT

cp -R "$home/config" "$work/config"
# The stock options ask for a larger heap, and for logs inside the installation.
sed -E '/^-Xm[sx]|logs\//d' "$home/config/jvm.options" >"$work/config/jvm.options"
cat >"$work/config/opensearch.yml" <<EOF
discovery.type: single-node
network.host: 127.0.0.1
http.port: 0
transport.port: 0
node.portsfile: true
path.data: $work/data
path.logs: $work/logs
cluster.routing.allocation.disk.threshold_enabled: false
EOF

run=(env "OPENSEARCH_JAVA_HOME=$prefix/lib/jvm" "OPENSEARCH_PATH_CONF=$work/config" "OPENSEARCH_TMPDIR=$work"
    "OPENSEARCH_JAVA_OPTS=-Xms384m -Xmx384m" "$home/bin/opensearch")
if [ "$(id -u)" = 0 ]; then  # OpenSearch does not run as root
    chown -R nobody "$work"
    run=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups "${run[@]}")
fi
"${run[@]}" >"$work/output" 2>&1 &
server=$!

for _ in $(seq 180); do
    if grep -q '\] started$' "$work/output" || ! kill -0 "$server" 2>/dev/null; then break; fi
    sleep 1
done
if [ ! -s "$work/logs/http.ports" ]; then
    tail -n 40 "$work/output" >&2
    echo "OpenSearch did not start." >&2
    exit 2
fi

LONGINUS_TEST_OPENSEARCH="http://$(head -n 1 "$work/logs/http.ports")" \
    "$python" -m pytest tests/sinks/real_opensearch.py "$@"
