# Run by init before the program. The packages' own commands stand, and BusyBox supplies the rest.
mkdir -p /bin /sbin /usr/bin /usr/sbin
/.mtesim/busybox --install -s
read -r mode </.mtesim/preferred_mode
for preference in /sys/devices/system/cpu/cpu*/mte_tcf_preferred; do
    [ ! -e "$preference" ] || echo "$mode" >"$preference"
done
