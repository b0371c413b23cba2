# Run by init before the program. The packages' own commands stand, and BusyBox supplies the rest.
mkdir -p /bin /sbin /usr/bin /usr/sbin
# BusyBox's own shell would run its built-in bzip2, say, in place of a package's.
[ -e /bin/sh ] || ln -s /.mtesim/bash /bin/sh
[ -e /bin/bash ] || ln -s /.mtesim/bash /bin/bash
/.mtesim/busybox --install -s
for command in /bin/* /sbin/* /usr/sbin/*; do
    [ ! "$command" -ef /.mtesim/busybox ] || continue
    for rival in /usr/bin /bin /usr/sbin; do # These may come earlier in the PATH.
        [ ! "$rival/${command##*/}" -ef /.mtesim/busybox ] || ln -sf "$command" "$rival"
    done
done
read -r mode </.mtesim/preferred_mode
for preference in /sys/devices/system/cpu/cpu*/mte_tcf_preferred; do
    [ ! -e "$preference" ] || echo "$mode" >"$preference"
done
[ ! -e /.mtesim/mount ] || sync # So that a disk is not written in the midst of the run.
