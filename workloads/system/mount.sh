# Run by init if there is a disk, which it then makes its root. The root is the whole disk, or else
# the first partition that has programs.
refuse() {
    echo "mtesim: $1" >/dev/kmsg
    exit 1
}

# The snapshot may have been made with another disk, so the driver must start again.
driver=/sys/bus/platform/drivers/virtio-mmio
[ -e /dev/vda ] || refuse "the kernel has no driver for a virtio-mmio disk"
slot=$(basename "$driver"/*.virtio)
echo "$slot" >"$driver/unbind"
echo "$slot" >"$driver/bind"

mkdir /disk
for device in /dev/vda /dev/vda[0-9]* none; do
    [ "$device" != none ] || refuse "the disk has no file system with /bin or /usr"
    mount "$device" /disk 2>/dev/null || continue
    [ ! -e /disk/bin ] && [ ! -e /disk/usr ] || break
    umount /disk
done
for folder in dev proc sys .mtesim; do
    mkdir -p "/disk/$folder"
    mount -o rbind "/$folder" "/disk/$folder"
done
[ -e /disk/tmp ] || mkdir -m 1777 /disk/tmp
