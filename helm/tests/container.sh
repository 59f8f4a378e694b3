# shellcheck shell=bash
# Usage: container.sh POD_FOLDER STAGED_IMAGE HOSTS, in new mount and UTS namespaces.
# Becomes the pod's container. This machine's /usr stands in for the base image.
set -euo pipefail
umask 022

folder=$1 root=$1/root
spec() { jq -r "$1" "$folder/pod.json"; }
user=$(spec .spec.securityContext.runAsUser)
group=$(spec .spec.securityContext.runAsGroup)
volume_group=$(spec .spec.securityContext.fsGroup)
read_only=$(spec '.spec.containers[0].securityContext.readOnlyRootFilesystem')
mapfile -d '' -t command <"$folder/command"

# attach SOURCE PATH ro|rw
attach() {
  mkdir -p "$root$2"
  mount --bind -o "$3" "$1" "$root$2"
}

mkdir -p "$root"
mount -t tmpfs -o mode=755 tmpfs "$root"
mkdir "$root"/{etc,dev,proc,sys,old}
for path in /usr /bin /sbin /lib /lib64; do
  if [[ -L $path ]]; then cp -P "$path" "$root"; elif [[ -d $path ]]; then attach "$path" "$path" ro; fi
done
attach "$2" /opt/hapax ro
mount --rbind /proc "$root/proc"
mount --rbind /sys "$root/sys"
for device in null zero random urandom; do
  touch "$root/dev/$device"
  mount --bind "/dev/$device" "$root/dev/$device"
done
ln -s /proc/self/fd "$root/dev/fd"
install -m 644 "$3" "$root/etc/hosts"
echo 'hosts: files' >"$root/etc/nsswitch.conf"
echo 'multi on' >"$root/etc/host.conf"
hostname "$(spec .metadata.name)"

# Only the real root has other users to become. Anyone else takes the number in a user namespace.
if chgrp -hR "$volume_group" "$folder/volumes" 2>/dev/null; then
  become=(setpriv --reuid "$user" --regid "$group" --groups "$volume_group" --no-new-privs --bounding-set -all)
else
  become=(unshare --map-user "$user" --map-group "$group" setpriv --no-new-privs)
fi

# shellcheck disable=SC2016 # jq's variable
while read -r volume path access memory; do
  find "$folder/volumes/$volume" -type d -exec chmod 2770 {} +
  if [[ -n $memory ]]; then
    mkdir -p "$root$path"
    mount -t tmpfs -o "size=${memory%i}" tmpfs "$root$path"
  else
    attach "$folder/volumes/$volume" "$path" "$access"
  fi
done < <(spec '.spec | INDEX(.volumes[]; .name) as $volumes | .containers[0].volumeMounts[]
  | [.name, .mountPath, if .readOnly then "ro" else "rw" end, ($volumes[.name].emptyDir | select(.medium).sizeLimit)]
  | join(" ")')

cd "$root"
pivot_root . old
PATH=/usr/sbin:/usr/bin:/sbin:/bin
umount --lazy /old
[[ $read_only != true ]] || mount -o remount,bind,ro /
# The one variable that is not the chart's keeps a mistake from asking a cloud for credentials.
exec "${become[@]}" env -i PATH="$PATH" AWS_EC2_METADATA_DISABLED=true "${command[@]}"
