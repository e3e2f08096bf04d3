# shellcheck shell=bash
# Source this to give the tests a browser and a real PostgreSQL:  . .ci/services.sh
#
# It installs Debian's packages for whichever is missing, starts a throwaway cluster on loopback, and exports
# CROWDSPAN_TEST_DATABASE_URL. The cluster goes when the shell exits, so do not `exec` or set an EXIT trap afterwards.

services_postgres_folder() {
    find /usr/lib/postgresql -path '*/bin/initdb' -printf '%h\n' 2>/dev/null | sort -V | tail -n 1 || true
}

services_install() {
    local missing=() as_root=()
    command -v chromium >/dev/null || missing+=(chromium)
    [ -n "$(services_postgres_folder)" ] || missing+=(postgresql)
    [ ${#missing[@]} -gt 0 ] || return 0
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq &&
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

# PostgreSQL refuses to run as root.
services_postgres() {
    local program as_owner=()
    program="$(services_postgres_folder)/$1"
    shift
    [ "$(id -u)" != 0 ] || as_owner=(runuser -u postgres --)
    (cd "$services_cluster" && "${as_owner[@]}" "$program" "$@" >/dev/null)
}

services_stop() {
    [ ! -f "$services_cluster/data/postmaster.pid" ] || services_postgres pg_ctl -D data -m immediate -w stop
    rm -rf "$services_cluster"
}

services_start() {
    local port password
    port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])') || return
    password=$(python3 -c 'import secrets; print(secrets.token_hex(16))') || return
    services_cluster=$(mktemp -d /tmp/crowdspan-postgres.XXXXXX) || return
    trap services_stop EXIT
    echo "$password" >"$services_cluster/password"
    [ "$(id -u)" != 0 ] || chown -R postgres "$services_cluster"
    services_postgres initdb -D data -U crowdspan -A scram-sha-256 --pwfile password -E UTF8 --no-locale --no-sync || return
    services_postgres pg_ctl -D data -l log -w start \
        -o "-c listen_addresses=127.0.0.1 -c port=$port -c unix_socket_directories=''" || return
    export CROWDSPAN_TEST_DATABASE_URL="postgresql://crowdspan:$password@127.0.0.1:$port/postgres"
}

services_install && services_start
