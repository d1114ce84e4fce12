"""What one sandbox may use, and what its snapshot may hold. docs/sandbox.md lists these."""

GIB = 2**30

PROCESSES = 512
# Counts reserved memory too: a Node program with many worker threads reserves over 4 GiB.
MEMORY_BYTES = 8 * GIB
WRITABLE_FOLDERS = {
    "/workspace": 4 * GIB,
    "/tmp": 2 * GIB,
    "/home/agent": GIB,
    "/dev/shm": GIB // 2,
}
HIDDEN_BYTES = 2 * GIB

# Well below the size of /workspace, so that every snapshot can be unpacked there again.
SNAPSHOT_BYTES = 2 * GIB
SNAPSHOT_ENTRIES = 100_000
SNAPSHOT_DEPTH = 64
SNAPSHOT_PATH_BYTES = 2048

FILE_SECONDS = 60
ARCHIVE_SECONDS = 600
