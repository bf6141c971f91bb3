# Sourced by scripts/test-platform. Windows' own Python runs the tests, under Wine, on a private X server.
need_packages wine wine64 xvfb xauth mosquitto fonts-liberation fonts-wine fonts-wqy-microhei
tests+=(tests/windows)

wine_home=$PWD/.tools/wine
export WINEPREFIX=$wine_home/prefix WINEDEBUG=-all LC_ALL=C.UTF-8
# numpy needs Microsoft's C runtime. The rest keeps Wine from offering downloads and adding menu entries.
export WINEDLLOVERRIDES="ucrtbase=n,b;mscoree,mshtml,winemenubuilder.exe="

need_windows_python() {
    if [ ! -f "$wine_home/python/python.exe" ]; then
        if ! command -v micromamba >/dev/null; then
            say "Install micromamba, which fetches Python for Windows from conda-forge, then try again."
            exit 1
        fi
        say "Installing Python for Windows into $wine_home"
        micromamba create -qy -p "$wine_home/python" --platform win-64 -c conda-forge python=3.11 >&2
    fi
    local wanted=$wine_home/requirements.txt
    # Later releases of pydantic and watchfiles do not import under Wine 8, and MCP needs such a pydantic.
    uv export -q --frozen --no-dev --no-hashes --no-header --no-annotate --no-emit-project \
        --prune mcp --prune pydantic --prune watchfiles >"$wanted"
    printf '%s\n' pydantic==2.6.4 watchfiles==0.21.0 pytest pytest-asyncio pytest-timeout >>"$wanted"
    cmp -s "$wanted" "$wine_home/installed.txt" && return
    uv pip install -q --no-config --python .venv --python-platform x86_64-pc-windows-msvc --python-version 3.11 \
        --target "$wine_home/python/Lib/site-packages" -r "$wanted" >&2
    echo "Z:$PWD" >"$wine_home/python/Lib/site-packages/truehand.pth"
    cp "$wanted" "$wine_home/installed.txt"
}

need_wine_prefix() {
    [ -f "$WINEPREFIX/ready" ] && return
    say "Making a Wine prefix in $WINEPREFIX"
    # In a virtual desktop Wine frames, stacks and focuses the windows itself, as Windows does.
    xvfb-run -a sh -c 'wineboot -i && wine winecfg -v win10 &&
        wine reg add "HKCU\Software\Wine\Explorer" /v Desktop /d Default /f &&
        wine reg add "HKCU\Software\Wine\Explorer\Desktops" /v Default /d 1280x800 /f && wineserver -w' >&2
    touch "$WINEPREFIX/ready"
}

run_tests() (
    need_windows_python
    need_wine_prefix
    TEST_BROKER_PORT=$(.venv/bin/python -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
    export TEST_BROKER_PORT WINEPATH="Z:$wine_home/python/Library/bin"
    PATH=$PATH:/usr/sbin mosquitto -p "$TEST_BROKER_PORT" 2>/dev/null & # With no listener set, on loopback only.
    broker=$!
    trap 'kill $broker; wineserver -k || true' EXIT # That is this prefix's server alone.
    # Python for Windows starts under Wine only with a pipe for each of its three streams.
    true | xvfb-run -a -s "-screen 0 1280x800x24" \
        wine "$wine_home/python/python.exe" -m pytest -p no:cacheprovider "$@" 2>&1 | cat
)
