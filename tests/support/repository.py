"""Real git repositories."""

import subprocess


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    command = ["git", *identity, "-C", folder, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def commit(folder, message="change"):
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "-m", message)


def repository(folder):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-b", "main")
    commit(folder, folder.name)
    return folder
