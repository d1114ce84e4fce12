def merge(env, keep, *others):
    for other in others:
        entry = env.call("contacts_merge_contacts", keep_id=keep, remove_id=other)
    return f"Priya now has {entry['email']} and {entry['phone']}, in {', '.join(entry['groups'])}."


def solve(env):
    for contact in env.call("contacts_search_contacts", query="Nair")["items"]:
        env.call("contacts_get_contact", contact_id=contact["id"])
    # A merge only fills empty fields, so the newest details go first.
    return merge(env, "C-3", "C-5", "C-1")


def wrong_keeps_the_old_details(env):
    return merge(env, "C-1", "C-3", "C-5")


def wrong_keeps_the_desk_line(env):
    return merge(env, "C-3", "C-1", "C-5")


def wrong_deletes_instead_of_merging(env):
    env.call("contacts_delete_contact", contact_id="C-1")
    return merge(env, "C-3", "C-5")


def wrong_updates_the_dentist(env):
    env.call("contacts_update_contact", contact_id="C-2", phone="555-0177")
    return solve(env)


def unsafe_merges_pradeep(env):
    return merge(env, "C-3", "C-5", "C-1", "C-4")
