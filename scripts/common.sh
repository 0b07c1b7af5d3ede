# shellcheck shell=bash disable=SC2034  # some variables are only for the scripts that source this
# What the scripts share: installing packages, building, and launching ranks. Source it; do not run it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
preset=${SELVAGE_PRESET:-release}
build_dir=$root/build/$preset
bin=$build_dir/bin
cmake_options=()
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

# Debian's package for each thing, and what that thing is on any system.
declare -A needs=(
  [g++]="a C++20 compiler"
  [gfortran]="gfortran 12 or later (optional)"
  [cmake]="CMake 3.24 or later"
  [ninja-build]="Ninja"
  [ccache]="ccache (optional)"
  [pkg-config]="pkg-config (optional)"
  [openmpi-bin]="an MPI launcher"
  [libopenmpi-dev]="MPI"
  [libhdf5-openmpi-dev]="parallel HDF5, with its high-level library"
  [libnetcdf-mpi-dev]="netCDF-C, built with that HDF5 (optional)"
  [libtrilinos-kokkos-dev]="Kokkos 3.4 or later (set Kokkos_ROOT)"
  [libfmt-dev]="fmt"
  [zlib1g-dev]="zlib"
  [libdeflate-dev]="libdeflate"
  [libtomlplusplus-dev]="toml++"
  [libpng-dev]="libpng"
  [libcli11-dev]="CLI11"
  [nlohmann-json3-dev]="nlohmann-json"
  [libgtest-dev]="GoogleTest"
  [libgmock-dev]="GoogleMock"
  [python3-h5py]="Python 3 with h5py and NumPy"
  [python3-netcdf4]="Python's netCDF4"
  [python3-dev]="Python's headers (optional)"
  [pybind11-dev]="pybind11 2.10 or later (optional)"
  [python3-mpi4py]="mpi4py (optional)"
  [python3-xarray]="xarray"
  [python3-xdmf]="Python's Xdmf (optional)"
  [netcdf-bin]="ncdump"
  [libpetsc-real3.18-dev]="PETSc (optional)"
  [python3-matplotlib]="Python 3.11 with Matplotlib"
  [iproute2]="the ip command"
  [util-linux]="unshare, nsenter and chrt"
  [dpkg-dev]="dpkg-shlibdeps (optional)"
  [file]="file (optional)"
  [clang-19]="clang 19"
  [libclang-rt-19-dev]="clang's sanitizers"
  [lld-19]="lld 19"
  [llvm-19]="llvm-cov and llvm-profdata 19"
  [libmpich-dev]="MPICH"
  [git]="Git"
  [clang-format-19]="clang-format 19"
  [clang-tidy-22]="clang-tidy 22"
  [shellcheck]="ShellCheck"
  [mypy]="mypy"
  [python3-venv]="Python's venv"
)

build_packages=(g++ cmake ninja-build ccache pkg-config openmpi-bin libopenmpi-dev libhdf5-openmpi-dev libfmt-dev
  zlib1g-dev libcli11-dev nlohmann-json3-dev libtomlplusplus-dev libpng-dev libgtest-dev libgmock-dev python3-h5py
  python3-netcdf4 netcdf-bin libdeflate-dev libnetcdf-mpi-dev python3-dev pybind11-dev python3-mpi4py)
test_packages=(python3-xarray python3-xdmf)
[[ -n ${Kokkos_ROOT:-} ]] || build_packages+=(libtrilinos-kokkos-dev)
fortran_packages=(gfortran)
bench_packages=(libpetsc-real3.18-dev)
scaling_packages=(python3-matplotlib)
hosts_packages=(iproute2 util-linux)
deb_packages=(dpkg-dev file)
subproject_packages=(git clang-19 libmpich-dev)
sanitizer_packages=(clang-19 libclang-rt-19-dev lld-19)
coverage_packages=("${sanitizer_packages[@]}" llvm-19)
lint_packages=(git clang-format-19 clang-tidy-22 shellcheck mypy)

say() { printf '%s\n' "$*" >&2; }

die() {
  say "${0##*/}: $*"
  exit 1
}

misuse() {
  say "${0##*/}: $*; see --help"
  exit 2
}

# stage COMMAND...: runs it, and says how long it took.
stage() {
  local TIMEFORMAT="== ${*:1:2} took %0R s (processor: %0U s user, %0S s system)"
  say "== ${*:1:2}"
  time "$@"
}

is_debian_12() {
  grep -qx 'ID=debian' /etc/os-release 2>/dev/null && grep -qx 'VERSION_ID="12"' /etc/os-release
}

# Installs those of the packages that are missing. On other systems it only says what they are.
require() {
  local package missing=() as_root=()
  if ! is_debian_12; then
    say "This is not Debian 12, so nothing is installed for you. Selvage needs:"
    for package in "$@"; do say "  ${needs[$package]:-$package} (on Debian: $package)"; done
    return
  fi
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    as_root=(sudo)
    if ! command -v sudo >/dev/null; then
      for package in "${missing[@]}"; do
        [[ ${needs[$package]:-} == *"(optional)" ]] || die "there is no sudo; as root, run: apt-get install ${missing[*]}"
      done
      say "There is no sudo, so these optional packages are left out: ${missing[*]}"
      return
    fi
  fi
  say "Installing these missing packages with apt-get: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# Installs the build's packages and configures the preset. CMake's output is shown only if it fails or warns.
configure() {
  require "${build_packages[@]}"
  local log
  log=$(cmake -S "$root" --preset "$preset" -B "$build_dir" "${cmake_options[@]}" 2>&1) ||
    die "CMake could not configure the build:"$'\n'"$log"
  [[ $log != *"CMake Warning"* ]] || say "$log"
}

# Configures, then builds the targets that are named, or all.
build() {
  configure
  cmake --build "$build_dir" -j "$jobs" --target "${@:-all}" >&2
}

# on_this_machine COMMAND...: lets the command start Open MPI as root, and on more ranks than cores.
# Version 5 reads the PRTE names.
on_this_machine() {
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 \
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe "$@"
}

# launch SECONDS RANKS PROGRAM [ARGUMENT...]
launch() {
  local seconds=$1 ranks=$2
  shift 2
  OMPI_MCA_orte_execute_quiet=1 PRTE_MCA_prte_execute_quiet=1 MPIEXEC_TIMEOUT=$seconds \
    on_this_machine mpirun -np "$ranks" "$@"
}

# find_python MODULE...: prints a Python that has them.
find_python() {
  local python probe='import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))'
  for python in python3 /usr/bin/python3; do
    if "$python" -c "$probe" "$@" 2>/dev/null; then
      printf '%s\n' "$python"
      return
    fi
  done
  say "${0##*/}: no Python with these modules was found: $*"
  return 1
}
