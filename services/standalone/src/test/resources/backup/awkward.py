"""Fills a new folder with every kind of file that a backup has to bring back."""
import os
import random
import stat
import struct
import sys

os.mkdir(sys.argv[1], 0o750)
os.chdir(sys.argv[1])
noise = random.Random(1)


def write(name, content, mode=0o644):
    with open(name, "wb") as file:
        file.write(content)
    os.chmod(name, mode)


def acl(uid):
    none = 0xFFFFFFFF
    rows = [(1, 5, none), (2, 4, uid), (4, 4, none), (16, 4, none), (32, 0, none)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *row) for row in rows)


for size in 0, 1, 256, 257, 512, 4096, 262144, 262145, 5_000_000:
    write(f"size-{size}", noise.randbytes(size))
write("zeros", bytes(300_000))
for name in b"m\xfcller", b"m\xf6ller", "grüße".encode(), b"line\nbreak", b"-n", b"a[1]*", b"x" * 255:
    write(name, name)
write("secret", b"s" * 300, 0o600)
write("program", b"#!/bin/sh\n", 0o4755)
write("old", b"old")
os.utime("old", ns=(0, -373_471_199_750_000_001))
os.symlink("../outside//nowhere/", "link")
os.utime("link", ns=(0, 1_234_567_890_123_456_789), follow_symlinks=False)
os.mkdir("empty", 0o1777)
os.mkfifo("pipe")
os.mknod("socket", stat.S_IFSOCK | 0o600)

with open("sparse", "wb") as file:
    for position in 1 << 20, 40 << 20:
        file.seek(position)
        file.write(noise.randbytes(8192))
    file.truncate(64 << 20)

os.mkdir("many")
for number in range(700):
    write(f"many/{number}", noise.randbytes(number))
os.link("many/600", "twin")
os.link("many/600", "many/twin")

os.mkdir("shared")
write("shared/plain", b"made before the default ACL")
write("shared/tagged", b"t" * 1000)
os.setxattr("shared/tagged", "user.colour", b"\0red\xff")
os.setxattr("shared/tagged", "user.empty", b"")
os.setxattr("shared/tagged", "system.posix_acl_access", acl(os.getuid()))
os.setxattr("shared", "system.posix_acl_default", acl(os.getuid()))

os.mkdir("read-only")
write("read-only/file", b"r" * 400, 0o444)
os.chmod("read-only", 0o555)

if os.getuid() == 0:
    write("theirs", b"theirs")
    try:
        os.chown("theirs", 1234, 5678)
        os.chmod("theirs", 0o6755)
        os.chown("link", 1234, 5678, follow_symlinks=False)
        os.mknod("device", stat.S_IFCHR | 0o600, os.makedev(300, 70000))
    except OSError as error:
        print("SKIPPED: owners or devices, which root may not make here:", error)

for level in range(25):
    os.mkdir("d" * 200)
    os.chdir("d" * 200)
write("deep", b"past PATH_MAX" * 100)
