# shellcheck shell=bash
# Installs whatever the tests need and lack, and exports where it is. Source it from bash.
#
# System packages come from apt. Everything else goes under target/tools.

tools="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/target/tools"

# PoCL brings one whose name ends in its version.
find_clang() {
    compgen -c clang | grep -E --max-count=1 '^clang(-[0-9]+)?$'
}

install_system_packages() {
    local missing=() as_root=()
    compgen -G '/etc/OpenCL/vendors/pocl*.icd' >/dev/null || missing+=(pocl-opencl-icd)
    /sbin/ldconfig -p | grep 'libOpenCL\.so\.1' >/dev/null || missing+=(ocl-icd-libopencl1)
    command -v openssl >/dev/null || missing+=(openssl)
    pkg-config --exists openssl 2>/dev/null || missing+=(libssl-dev pkg-config)
    [[ -x /sbin/ip ]] || command -v ip >/dev/null || missing+=(iproute2)
    command -v curl >/dev/null || missing+=(curl)
    [[ -n $(find_clang) ]] || missing+=(clang)
    command -v jq >/dev/null || missing+=(jq)
    command -v go >/dev/null || missing+=(golang-go)
    command -v npm >/dev/null || missing+=(nodejs npm)
    [[ $(uname -m) != x86_64 ]] || command -v qemu-x86_64 >/dev/null || missing+=(qemu-user)
    python3 -c 'import ensurepip' 2>/dev/null || missing+=(python3-venv)
    ((${#missing[@]})) || return 0

    if ! command -v apt-get >/dev/null; then
        echo "The tests need your system's equivalents of these Debian packages: ${missing[*]}" >&2
        return 1
    fi
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq &&
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
            apt-get install -qq --no-install-recommends "${missing[@]}"
}

# pip does nothing, and needs no network, when the requirements are already met.
install_python_packages() {
    [[ -x $tools/venv/bin/pip ]] || python3 -m venv "$tools/venv" || return
    "$tools/venv/bin/python" -m pip install --quiet --disable-pip-version-check "$@"
}

# The first argument names a folder under target/tools.
install_node_packages() {
    local folder="$tools/$1" stamp="$tools/$1/installed"
    shift
    [[ -f $stamp && $(<"$stamp") == "$*" ]] && return
    npm install --prefix "$folder" --no-audit --no-fund --loglevel error "$@" &&
        echo "$*" >"$stamp"
}

install_system_packages &&
    install_python_packages 'nvidia-cuda-nvrtc==13.0.*' 'nvidia-cuda-nvrtc-cu12==12.9.*' \
        'numpy==2.*' 'ray==2.60.*' 'tqdm==4.*' 'types-tqdm==4.*' \
        'pytest==9.*' 'pytest-timeout==2.*' 'py_ecc==8.*' 'mypy==2.5.*' 'uv==0.13.*' &&
    install_node_packages node snarkjs@0.7.6 circom2@0.2.23 &&
    install_node_packages old-circom circom-0.5.10@npm:circom@0.5.10 circom-0.5@npm:circom@0.5.46 \
        circom-2.0.3@npm:circom2@0.2.2 circom-2.0.6@npm:circom2@0.2.4 circom-2.1.6@npm:circom2@0.2.16 &&
    install_node_packages evm solc@0.8.39 solc-0.7@npm:solc@0.7.0 @ethereumjs/evm@10.1.3 &&
    install_node_packages lint @biomejs/biome@2.6.12 typescript@7.1.2 @types/node@20 solhint@6.2.4 &&
    install_node_packages semaphore @semaphore-protocol/{proof,group,identity}@4.14.3 \
        @zk-kit/semaphore-artifacts@4.13.0 ||
    return

PROOFMILL_NVRTC=$(find "$tools/venv/lib" -name libnvrtc.so.13 -print -quit)
PROOFMILL_OLD_NVRTC=$(find "$tools/venv/lib" -name libnvrtc.so.12 -print -quit)
PROOFMILL_CLANG=$(find_clang)
export PROOFMILL_NVRTC PROOFMILL_OLD_NVRTC PROOFMILL_CLANG
# The older compilers stay off the PATH, since their commands have the same name as the newest.
export PROOFMILL_OLD_CIRCOM="$tools/old-circom/node_modules"
export PROOFMILL_TEST_TOOLS=$tools
export PATH="$tools/node/node_modules/.bin:$tools/venv/bin:$PATH"
