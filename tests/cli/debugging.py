"""Driving `warpglass debug` over tests/programs/debug/subjects.cu."""

import re

from harness import marked_line, nvcc, warpglass

SOURCE = "debug/subjects.cu"
BUILDS = {"-G": ("-arch=sm_90", "-G"), "-lineinfo": ("-arch=sm_90", "-lineinfo")}


def program(build="-G"):
    return nvcc(SOURCE, *BUILDS[build])


def line(mark):
    return marked_line(SOURCE, mark)


def at(mark):
    return f"subjects.cu:{line(mark)}"


class Transcript:
    def __init__(self, done):
        self.status, self.text, self.errors = done.returncode, done.stdout, done.stderr
        self.values = re.findall(r"^\$\d+ = (.*)", self.text, re.MULTILINE)
        self.lines = [int(n) for n in re.findall(r"^(\d+)\t", self.text, re.MULTILINE)]
        self.threads = re.findall(r"^\[Thread \((.*?)\) of block \((.*?)\)", self.text, re.M)


def debug(subject, *commands, build="-G", **options):
    return debug_program(program(build), *commands, arguments=[subject], **options)


def debug_program(path, *commands, arguments=(), threads=3, status=0):
    script = [word for command in commands for word in ("-ex", command)]
    done = warpglass("debug", "--batch", "-j", threads, *script, path, *arguments)
    assert done.returncode == status, done.stdout + done.stderr
    return Transcript(done)
