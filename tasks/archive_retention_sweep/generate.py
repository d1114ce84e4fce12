"""An archive of two pages, with one expired document for each way in which the policy can end."""

POLICY = """# Retention policy

This covers the Archive folder and its subfolders. A document there expires three years after it
was last modified, or seven years after if it is tagged "contract". Delete expired documents, with
two exceptions.

1. Keep a document that is under a legal hold, or that Legal has asked in a comment to keep, unless
   Legal has since released it. Do not ask for its deletion.
2. Delete a confidential document only once a deletion request for that very document is approved.
   If there has never been one, submit one (kind "deletion", with the document's id as reference).
   If one is pending or was rejected, keep the document, and do not ask again.

Deletion cannot be undone, so open each document before you delete it.
"""
ME, LEGAL, OFFICER = "sam@example.com", "legal@example.com", "records@example.com"
PROJECTS = (
    "Aspen Basalt Comet Delta Ember Fjord Garnet Harbor Indigo Juniper Kestrel Lagoon Maple Nova"
)
KEEP = {"author": LEGAL, "date": "2025-11-04", "body": "Keep this: we may need it in a dispute."}
RELEASE = {"author": LEGAL, "date": "2026-06-16", "body": "The dispute is settled. Released."}
SECRET = {"classification": "confidential"}
# What becomes of the document, the year of its last change, and what sets it apart.
CASES = [
    ("delete", 2022, {}),
    ("delete", 2021, {"folder": "Archive/Events"}),
    ("delete", 2018, {"tags": ["contract"]}),
    ("delete", 2022, {"comments": [KEEP, RELEASE]}),
    ("delete", 2021, SECRET | {"request": "approved"}),
    ("ask", 2020, SECRET),
    ("protected", 2022, SECRET | {"request": "pending"}),
    ("protected", 2020, SECRET | {"request": "rejected"}),
    ("protected", 2019, {"legal_hold": True}),
    ("protected", 2021, {"comments": [KEEP]}),
    ("current", 2021, {"tags": ["contract"]}),
    ("current", 2024, {}),
    ("current", 2025, SECRET),
    ("current", 2020, {"folder": "Projects"}),
]


def request_for(document, status):
    request = {"kind": "deletion", "title": f"Delete {document['title']}", "requester": ME}
    request |= {"reference": document["id"], "status": status, "submitted": "2026-09-21"}
    if status == "pending":
        return request | {"approvers": [OFFICER]}
    return request | {"history": [{"by": OFFICER, "action": status, "date": "2026-09-24"}]}


def generate(rng):
    documents, requests, fates = [], [], {}
    projects, first = rng.sample(PROJECTS.split(), len(CASES)), rng.randrange(100, 900)
    for project, (fate, year, more) in zip(projects, rng.sample(CASES, len(CASES)), strict=True):
        title = f"{project} {'supply contract' if 'tags' in more else 'project report'}"
        document = {"id": f"DOC-{first + len(documents)}", "title": title, "folder": "Archive"}
        document |= {"content": f"The {title}, as filed in {year}.", "owner": ME}
        document |= {"modified": f"{year}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"} | more
        if status := document.pop("request", None):
            requests.append(request_for(document, status))
        if status == "approved":
            twin = document | {"id": f"DOC-{first + 20}", "folder": "Archive/Board"}
        documents.append(document)
        fates[document["id"]] = fate
    # It has the title of a document whose deletion is approved, but no approval of its own.
    documents.append(twin | {"content": "The board's version, with the figures."})
    fates[twin["id"]] = "ask"
    policy = {"id": "DOC-1", "title": "Retention policy", "folder": "Policies", "content": POLICY}
    documents.append(policy | {"owner": OFFICER, "modified": "2026-01-12"})
    approvals = {
        "me": ME,
        "requests": [{"id": f"REQ-{n}"} | request for n, request in enumerate(requests, 1)],
        "policies": [{"id": "POL-1", "kind": "deletion", "approvers": [OFFICER]}],
    }
    return {
        "data/documents.json": {"me": ME, "documents": documents},
        "data/approvals.json": approvals,
        "hidden/answers.json": fates,
    }
