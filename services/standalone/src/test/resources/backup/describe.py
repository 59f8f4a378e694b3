"""Prints all that a restore has to bring back of a folder, one line for each file."""
import hashlib
import os
import stat
import sys

first_names = {}


def describe(name, path):
    status = os.lstat(name)
    facts = [oct(status.st_mode), status.st_uid, status.st_gid, status.st_mtime_ns, status.st_rdev]
    for attribute in sorted(os.listxattr(name, follow_symlinks=False)):
        facts.append((attribute, os.getxattr(name, attribute, follow_symlinks=False)))
    if stat.S_ISLNK(status.st_mode):
        facts.append(os.readlink(name))
    if stat.S_ISREG(status.st_mode):
        with open(name, "rb") as file:
            facts.append(hashlib.sha256(file.read()).hexdigest())
        facts.append("sparse" if status.st_blocks * 512 < status.st_size // 2 else "dense")
        facts.append(first_names.setdefault(status.st_ino, path))
    print(path[-300:], *facts)
    if stat.S_ISDIR(status.st_mode):
        above = os.open(".", os.O_RDONLY)
        os.chdir(name)
        for child in sorted(os.listdir(b".")):
            describe(child, path + b"/" + child)
        os.fchdir(above)
        os.close(above)


describe(os.fsencode(sys.argv[1]), b".")
