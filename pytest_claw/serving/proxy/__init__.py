"""The model proxy, which records and limits the requests that an agent writes itself."""
