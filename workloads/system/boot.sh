# Run by init before the snapshot. The output tells the host where the kernel's functions are.
mkdir -p /dev /proc /sys /tmp
/.mtesim/busybox mount -t proc proc /proc # Only now can the shell find its other commands.
chmod 1777 /tmp
mount -t devtmpfs dev /dev
mount -t sysfs sys /sys
mkdir /dev/shm
mount -t tmpfs shm /dev/shm
ln -s /proc/self/fd /dev/fd
ln -s fd/0 /dev/stdin
ln -s fd/1 /dev/stdout
ln -s fd/2 /dev/stderr
ip link set lo up
for driver in /.mtesim/*.ko; do
    [ ! -e "$driver" ] || insmod "$driver"
done

uname -sr
echo "CPUs $(nproc)"
grep 'Kernel code' /proc/iomem
[ ! -e /proc/kallsyms ] || cat /proc/kallsyms
