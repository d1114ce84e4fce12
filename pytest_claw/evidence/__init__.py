"""What a trial leaves behind: trace, audit log and snapshot."""
