"""Real git repositories, untouched by the settings of whoever runs the tests."""

import os
import subprocess

_ALONE = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_SYSTEM": os.devnull}
_SETTINGS = ["user.name=Test", "user.email=test@example.invalid", "protocol.file.allow=always"]


def git(folder, *words, **options):
    settings = [part for setting in _SETTINGS for part in ("-c", setting)]
    command = ["git", "-C", str(folder), *settings, *map(str, words)]
    done = subprocess.run(command, capture_output=True, env=os.environ | _ALONE, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode()


def commit(folder, message="Add it all"):
    """Makes the folder a repository if need be, and commits all of it, ignored or not."""
    git(folder, "init", "--quiet")
    git(folder, "add", "--force", "--all")
    git(folder, "commit", "--quiet", "--allow-empty", "--message", message)
    return folder
