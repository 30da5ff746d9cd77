#!/usr/bin/env bats
# What the Debian packages pull in, and the RPMs on a system of their own.
# shellcheck disable=SC2016,SC2154 # scripts are for the system's shell; systems.bash sets the folders
bats_load_library cluster.bash
load systems

setup_file() {
    new_system rpm
    install_in rpm rpm libfmt9 libhwloc15
    cp "$built"/packages/*.rpm "$systems/rpm/srv"
}

# added_by FILE...: what apt would add to the login node, recommendations included.
added_by() {
    in_root "$systems/login" bash -c "cd /srv/packages && apt-get install --simulate $*" |
        awk '$1 == "Inst" && $2 !~ /^slurm-fathom/ { print $2 }' | sort | xargs
}

# Debian's rpm installs nothing unless it is told that this is meant.
with_rpm() {
    in_root "$systems/rpm" bash -ec "cd /srv; rpm() { command rpm --force-debian \"\$@\"; }; $1"
}

# declare_system SLURM_VERSION: rpm's database is empty here, so a package with no files tells it
# of that Slurm, and of the libraries and programs that the RPMs need.
declare_system() {
    {
        printf '%s\n' "Name: slurm" "Version: $1" "Release: 1" "Summary: -" "License: -"
        with_rpm 'rpm -qp --requires slurm-fathom*.rpm' | grep -vE '^(slurm|rpmlib)' |
            sed 's/^/Provides: /'
        printf '%s\n' %description %files
    } >"$systems/rpm/srv/slurm.spec"
    with_rpm "rpmbuild --quiet -bb slurm.spec; rpm -U --oldpackage ~/rpmbuild/RPMS/*/slurm-$1-*"
}

@test "a login node with Slurm gains one library" {
    prints libfmt9 added_by './slurm-fathom_*.deb'
}

@test "a controller with Slurm gains one library" {
    prints libfmt9 added_by './slurm-fathom{,-planner,-daemon}_*.deb'
}

@test "a compute node gains PAPI and UCX, and no MPI" {
    run -0 added_by './*.deb'
    [[ $output == *libpapi*libucx* && $output != *mpi* ]]
}

# Slurm's own packages may have brought the loader, so apt would not show it.
@test "only the boards' package depends on OpenCL" {
    prints slurm-fathom-vfpga bash -c 'for file in "$0"/packages/*.deb; do
        dpkg-deb --show --showformat="\${Package} \${Depends}\n" "$file"
    done | grep -i opencl | cut -d" " -f1' "$built"
}

@test "the RPMs refuse another release of Slurm" {
    declare_system 22.05.9
    run ! with_rpm 'rpm -i slurm-fathom*.rpm'
    [[ $output == *"slurm = 22.05.8 is needed"* ]]
}

@test "the RPMs install the files of the Debian packages, and make the account and the store" {
    declare_system 22.05.8
    with_rpm 'rpm -i slurm-fathom*.rpm; rpm --verify --all; sfathom --version'
    prints fathom with_rpm 'stat -c %U /var/lib/fathom'
    diff <(with_rpm 'rpm -qla "slurm-fathom*" | xargs -I{} find {} -maxdepth 0 ! -type d | sort') \
        <(printf '%s\n' "$built"/packages/*.deb | xargs -n 1 dpkg-deb --contents |
            awk '!/^d/ { print substr($6, 2) }' | LC_ALL=C sort)
    run ! with_rpm 'rpm -e slurm-fathom'
    [[ $output == *"needed by (installed) slurm-fathom-planner"* ]]
}

@test "the RPMs can be replaced, and leave the store and the folder that PluginDir names" {
    with_rpm 'rpm -U --replacepkgs slurm-fathom*.rpm; test -x /usr/bin/fathomd'
    with_rpm 'rpm -e $(rpm -qa "slurm-fathom*"); test ! -e /usr/bin/fathomd'
    prints "" with_rpm 'find /usr/lib/fathom /var/lib/fathom -mindepth 1'
}
