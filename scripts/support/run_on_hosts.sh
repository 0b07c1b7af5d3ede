# shellcheck shell=bash
# The part of scripts/hosts that runs inside its namespaces: makes a switch and the hosts, and starts mpirun.
# Arguments: RANKS PER_HOST DELAY SECONDS PROGRAM [ARGUMENT...]
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../common.sh"
(($$ == 1)) || die "this is a part of scripts/hosts; run that"

ranks=$1 per_host=$2 delay=$3 seconds=$4
shift 4
hosts=$(((ranks + per_host - 1) / per_host))
network=192.0.2
state=/dev/shm/hosts
mtu=9000

make_switch() {
  hostname front
  mount -t tmpfs shm /dev/shm
  mkdir "$state"
  ip link set lo up
  ip link add name switch mtu "$mtu" type bridge
  ip address add "$network.254/24" dev switch
  ip link set switch up
}

# Each host N gets a cable with the ends hostN and portN.
make_cables() {
  local n
  if [[ $delay == 0 ]]; then
    for ((n = 1; n <= hosts; ++n)); do ip link add name "host$n" type veth peer name "port$n"; done
  else
    read -r _ < <(exec python3 "$root/scripts/support/delay_line.py" "$hosts" "$delay") ||
      die "the delay line did not start"
  fi
}

# A host's namespaces are held by a process that sleeps in them.
make_host() {
  local n=$1 holder
  # shellcheck disable=SC2016  # the inner shell expands these
  read -r holder < <(exec unshare --net --uts --ipc --mount sh -ec \
    'hostname "$1"; mount -t tmpfs shm /dev/shm; echo $$; exec sleep infinity' sh "host$n")
  echo "$holder" >"$state/$network.$n"
  ip link set "port$n" mtu "$mtu" master switch up
  ip link set "host$n" netns "$holder"
  nsenter --target "$holder" --net ip -batch - <<END
link set lo up
address add $network.$n/24 dev host$n
link set host$n mtu $mtu up
END
}

make_switch
make_cables
slots=
for ((host = 1; host <= hosts; ++host)); do
  make_host "$host"
  slots+=${slots:+,}$network.$host:$per_host
done

export PATH=$PATH:$root/scripts/support

# How mpirun reaches the hosts, for Open MPI 4 and then for 5.
export OMPI_MCA_plm=rsh OMPI_MCA_plm_rsh_agent=enter-host OMPI_MCA_plm_rsh_no_tree_spawn=1 \
  OMPI_MCA_orte_tmpdir_base=/dev/shm OMPI_MCA_oob_tcp_if_include=$network.0/24
export PRTE_MCA_plm=ssh PRTE_MCA_plm_ssh_agent=enter-host PRTE_MCA_plm_ssh_no_tree_spawn=1 \
  PRTE_MCA_prte_tmpdir_base=/dev/shm PRTE_MCA_prte_if_include=$network.0/24

# The hosts share this machine's cores, which Open MPI cannot know. So ranks are not bound, and yield as they wait.
launch "$seconds" "$ranks" --host "$slots" --map-by slot --bind-to none --mca mpi_yield_when_idle 1 \
  --mca pml ob1 --mca btl self,vader,tcp --mca btl_tcp_if_include "$network.0/24" "$@"
