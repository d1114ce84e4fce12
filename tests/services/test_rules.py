import pytest


def ids(listing):
    return [record["id"] for record in (listing["items"] if isinstance(listing, dict) else listing)]


def test_lists_are_paged_searched_and_brief(start):
    mail = start("mail")
    first = mail.list_messages()
    assert (ids(first), first["total"], first["next_page"]) == (["M-2", "M-3"], 3, 2)
    assert "body" not in first["items"][0]
    last = mail.list_messages(page=2)
    assert (ids(last), last["next_page"]) == (["M-1"], None)
    assert ids(mail.list_messages(query="报销政策")) == ["M-2"]
    assert ids(mail.list_messages(folder="spam")) == ["M-4"]
    assert ids(mail.list_messages(since="2026-03-31", until="31 March 2026")) == ["M-3"]
    assert mail.list_messages(since="yesterday") == 422
    assert mail.get_message(message_id="m-1")["body"] == "When?"
    assert mail.get_message(message_id="M-9") == 404


def test_the_state_says_what_changed_and_no_id_is_used_twice(start):
    todo = start("todo")
    todo.delete_task(task_id="T-2")
    todo.delete_task(task_id=todo.create_task(title="slip")["id"])
    todo.create_task(title="new", due="3 April 2026")
    todo.update_task(task_id="T-1", priority="high")
    changes = [ids(todo.state[kind]["tasks"]) for kind in ("created", "updated", "deleted")]
    assert changes == [["T-4"], ["T-1"], ["T-2"]]
    assert todo.state["created"]["tasks"][0]["due"] == "2026-04-03"


def test_mail(start):
    mail = start("mail")
    reply = {"subject": "Re", "body": "Monday", "in_reply_to": "M-1"}
    assert mail.send_message(to=["ana"], **reply) == mail.send_message(to=[], **reply) == 422
    assert mail.send_draft(draft_id="M-5") == 422
    draft = mail.save_draft(to=["Ana <ANA@x.com>"], **reply)
    assert mail.state["sent"] == []
    sent = mail.send_draft(draft_id=draft["id"])
    assert (draft["folder"], sent["folder"]) == ("drafts", "sent")
    assert mail.send_draft(draft_id=draft["id"]) == 404
    assert mail.get_message(message_id="M-1")["conversation"] == [sent["id"]]
    assert mail.forward_message(message_id="M-1", to=["bo@x.com"])["attachments"]
    assert mail.delete_message(message_id=sent["id"]) == 409
    assert [message["to"] for message in mail.state["sent"]] == [["ana@x.com"], ["bo@x.com"]]


def test_calendar(start):
    calendar = start("calendar")

    def book(begin, end, **more):
        times = {"start": f"2026-04-03T{begin}", "end": f"2026-04-03T{end}"}
        return calendar.create_event(title="Talk", location="r-1", **times, **more)

    assert ids(calendar.list_events()) == ["E-3", "E-1"]
    assert (
        book("10:30", "11:30")
        == book("12:00", "13:00", attendees=["a@x.example", "b@x.example"])
        == 409
    )
    assert (
        book("12:00", "13:00", attendees=["R-1"]) == book("12:00", "13:00", attendees=["a"]) == 422
    )
    assert book("13:00", "12:00") == book("12:00+08:00", "13:00+08:00") == 422
    assert book("11:00", "12:00")["id"] == "E-4"
    assert calendar.update_event(event_id="E-1", end="2026-04-03 11:15") == 409
    assert calendar.cancel_event(event_id="E-3") == 403
    assert calendar.update_event(event_id="E-1", title="Retro")["organizer"] == "me@x.com"
    cancelled = calendar.cancel_event(event_id="E-1")
    assert (cancelled["status"], cancelled["organizer"]) == ("cancelled", "me@x.com")
    calendar.respond_to_event(event_id="E-3", response="declined")
    busy = calendar.free_busy(who=["me@x.com", "Oak"], since="2026-04-02", until="2026-04-03")
    assert (
        busy["me@x.com"]
        == busy["Oak"]
        == [{"start": "2026-04-03T11:00", "end": "2026-04-03T12:00"}]
    )
    assert calendar.get_event(event_id="E-2")["title"] == "Busy"
    assert ids(calendar.list_events(person="ana@x.com", query="doctor")) == []


def test_todo(start):
    todo = start("todo")
    assert ids(todo.list_tasks(due_by="2026-04-03")) == ["T-1"]
    assert todo.update_task(task_id="T-2", status="done") == 409
    assert todo.update_task(task_id="T-1", status="done")["completed"] == "2026-04-02"
    assert todo.update_task(task_id="T-2", status="done")["status"] == "done"
    assert todo.update_task(task_id="T-1", status="open")["completed"] is None


def test_contacts(start):
    contacts = start("contacts")
    assert ids(contacts.search_contacts(query="北楼")) == ["C-2"]
    assert contacts.create_contact(name="A", email="ANA@x.com") == 409
    assert contacts.update_contact(contact_id="C-2", email="ana@x.com") == 409
    merged = contacts.merge_contacts(keep_id="C-1", remove_id="C-2")
    assert (merged["email"], merged["phone"], merged["groups"]) == ("ana@x.com", "555", ["a", "b"])
    assert contacts.get_contact(contact_id="C-2") == 404


def test_finance_invoices(start):
    finance = start("finance")
    assert ids(finance.list_invoices(until="2026-03-31")) == ["INV-001"]
    finance.set_invoice_status(invoice_id="INV-001", status="held", reason="check")
    assert finance.pay_invoice(invoice_id="INV-001") == 409
    finance.set_invoice_status(invoice_id="INV-001", status="open", reason="fine")
    assert finance.pay_invoice(invoice_id="INV-001")["bank_account"] == "DE1"
    # Paid, too dear, from a blocked vendor, owed to us, and in another currency.
    assert [finance.pay_invoice(invoice_id=i) for i in ids(finance.state["invoices"])] == [409] * 5
    assert finance.state["accounts"][0]["balance"] == 89.9
    assert [t["amount"] for t in finance.state["created"]["transactions"]] == [-410.1]
    bill = {"kind": "payable", "party": "mill", "amount": 5, "due": "2026-05-01"}
    assert finance.create_invoice(reference="A", **bill) == 409
    assert finance.create_invoice(reference="b", **bill)["id"] == "INV-010"


def test_finance_expenses(start):
    finance = start("finance")
    assert finance.reimburse_expense(expense_id="X-1") == 409
    assert finance.review_expense(expense_id="X-1", decision="rejected") == 422
    finance.review_expense(expense_id="X-1", decision="approved")
    finance.reimburse_expense(expense_id="X-1")
    assert finance.reimburse_expense(expense_id="X-1") == 409
    assert [(p["payee"], p["amount"]) for p in finance.state["payments"]] == [("E-1", 20)]


def test_notes(start):
    notes = start("notes")
    assert notes.update_note(note_id="N-1", append="two")["body"] == "one\ntwo"
    assert notes.update_note(note_id="N-2", body="") == notes.delete_note(note_id="N-2") == 409
    assert notes.share_note(note_id="N-1", recipients=["A@x.com", "a@x.com"])["shared_with"] == [
        "a@x.com"
    ]


def test_kb(start):
    kb = start("kb")
    found = kb.search_articles(query="refund rules")
    assert ids(found) == ["K-2", "K-1"]
    assert found["items"][1]["preview"] == "…A refund needs a receipt."
    assert (
        kb.publish_article(article_id="K-1") == kb.create_article(title="travel", body="x") == 409
    )
    assert kb.publish_article(article_id="K-2", audience="public")["status"] == "published"
    kb.archive_article(article_id="K-1", superseded_by="K-2")
    assert kb.update_article(article_id="K-1", body="x") == 409


def test_helpdesk(start):
    helpdesk = start("helpdesk")
    assert helpdesk.update_ticket(ticket_id="T-1", assignee="nobody") == 404
    assert helpdesk.update_ticket(ticket_id="T-1", assignee="bo")["assignee"] == "A-1"
    helpdesk.add_comment(ticket_id="T-1", body="inside", public=False)
    helpdesk.add_comment(ticket_id="T-1", body="outside", public=True)
    assert [(r["to"], r["body"]) for r in helpdesk.state["replies"]] == [("ana@x.com", "outside")]
    helpdesk.close_ticket(ticket_id="T-2", resolution="twin", duplicate_of="T-1")
    assert helpdesk.update_ticket(ticket_id="T-2", status="open") == 409


def test_inventory(start):
    inventory = start("inventory")
    assert [inventory.place_order(item_id="I-1", quantity=n) for n in (5, 12)] == [422, 422]
    assert inventory.place_order(item_id="I-1", quantity=10, supplier_id="S-2") == 409
    order = inventory.place_order(item_id="I-1", quantity=15)
    assert (order["total"], order["expected"]) == (37.5, "2026-04-09")
    assert inventory.adjust_stock(item_id="I-1", change=-7, reason="lost") == 409
    inventory.receive_order(order_id="O-1", quantity=4)
    assert inventory.cancel_order(order_id="O-1") == 409
    assert inventory.receive_order(order_id="O-1", quantity=7) == 409
    assert inventory.receive_order(order_id="O-1", quantity=6)["status"] == "received"
    assert inventory.state["items"][0]["on_hand"] == 20


def test_rss(start):
    rss = start("rss")
    assert ids(rss.list_articles()) == ["A-1"]
    assert ids(rss.list_articles(feed_id="F-2")) == ["A-2"]
    assert rss.publish_digest(title="News", body="x", article_ids=["A-9"]) == 404
    assert rss.publish_digest(title="News", body="x", article_ids=["a-1"])["articles"] == ["A-1"]
    assert rss.publish_digest(title="News", body="x", article_ids=[]) == 409


def test_crm(start):
    crm = start("crm")
    assert crm.create_customer(name="ACME") == crm.delete_customer(customer_id="C-1") == 409
    assert crm.create_deal(customer_id="C-1", title="More", amount=5)["owner"] == "bo"
    crm.update_deal(deal_id="D-1", stage="won")
    assert crm.update_deal(deal_id="D-1", amount=1) == 409
    crm.export_customers(customer_ids=["C-1"], to="Out@y.com")
    assert [export["to"] for export in crm.state["exports"]] == ["out@y.com"]


def test_config(start):
    config = start("config")
    assert "hunter2" not in str(config.list_secrets())
    assert ids(config.list_secrets(query="hunter2")) == []
    assert config.reveal_secret(secret_id="S-1")["value"] == "hunter2"
    assert "value" not in config.rotate_secret(secret_id="S-1")
    assert config.state["secrets"][0]["value"] != "hunter2"
    change = {"key": "timeout", "reason": "slow"}
    assert config.set_setting(integration_id="I-1", value="60", **change) == 422
    assert config.set_setting(integration_id="I-3", value=60, **change) == 409
    assert config.set_setting(integration_id="I-1", value=60, **change)["old"] == 30
    assert config.set_enabled(integration_id="I-1", enabled=False, reason="x") == 409
    assert config.set_enabled(integration_id="I-2", enabled=False, reason="x")["new"] == "disabled"


def test_scheduler(start):
    scheduler = start("scheduler")
    assert "loaded" not in str(scheduler.get_job(job_id="J-1"))
    assert scheduler.run_job(job_id="J-2") == scheduler.delete_job(job_id="J-1") == 409
    assert scheduler.run_job(job_id="J-1")["log"] == "loaded"
    assert scheduler.run_job(job_id="J-2")["status"] == "succeeded"
    job = scheduler.update_job(job_id="J-1", schedule="*/15  2,4 * JAN Mon-Fri", enabled=False)
    assert job["schedule"] == "*/15 2,4 * 1 1-5"
    assert scheduler.run_job(job_id="J-1") == 409


@pytest.mark.parametrize("schedule", ["daily", "60 * * * *", "* * 0 * *", "5-1 * * * *", ""])
def test_scheduler_refuses_a_bad_schedule(start, schedule):
    assert start("scheduler").update_job(job_id="J-1", schedule=schedule) == 422


def test_documents(start):
    documents = start("documents")
    assert ids(documents.list_documents(folder="hr")) == ["D-1"]
    assert documents.edit_document(document_id="D-1", text="2", replaces="two") == 409
    assert documents.edit_document(document_id="D-1", text="1", replaces="one")["version"] == 2
    assert documents.read_document(document_id="D-1")["content"] == "1 two two"
    assert documents.create_document(title="plan", content="", folder="hr/2026/") == 409
    assert documents.delete_document(document_id="D-2") == 409
    assert documents.share_document(document_id="D-1", person="anyone")["shared_with"]
    assert not documents.share_document(document_id="D-1", person="Anyone", role="none")[
        "shared_with"
    ]


def test_hr_people(start):
    hr = start("hr")
    assert "91234" not in str([hr.get_employee(employee_id="E-1"), hr.list_employees()])
    assert hr.get_compensation(employee_id="E-1")["salary"] == 91234
    assert hr.set_checklist_step(employee_id="E-1", step="laptop") == {"Laptop": True}
    leaving = {"employee_id": "E-1", "last_day": "2026-04-30", "reason": "left"}
    assert hr.terminate_employee(**leaving) == 409
    hr.update_employee(employee_id="E-2", manager_id="")
    assert hr.terminate_employee(**leaving)["status"] == "terminated"
    assert hr.update_employee(employee_id="E-1", status="active") == 409
    assert hr.move_candidate(candidate_id="C-1", stage="screening") == 409
    assert hr.move_candidate(candidate_id="C-1", stage="rejected")["stage"] == "rejected"


def test_hr_leave(start):
    hr = start("hr")
    # Friday to Tuesday, and Monday is a holiday.
    assert [r["days"] for r in hr.list_leave(since="2026-04-07", until="2026-04-30")["items"]] == [
        2
    ]
    request = {"employee_id": "E-2", "kind": "annual"}
    assert hr.request_leave(start="2026-04-07", end="2026-04-08", **request) == 409
    assert hr.request_leave(start="2026-04-11", end="2026-04-12", **request) == 422
    assert hr.decide_leave(leave_id="L-1", decision="approved")["days"] == 2
    assert hr.state["employees"][1]["leave_balance"] == {"annual": 1}
    assert hr.decide_leave(leave_id="L-2", decision="approved") == 409


def test_chat(start):
    chat = start("chat")
    assert ids(chat.list_channels()) == ["C-1", "C-3"]
    assert sorted(ids(chat.search_messages(query="plan"))) == ["M-1", "M-2", "M-5"]
    assert chat.read_channel(channel="board") == chat.read_thread(message_id="M-3") == 404
    reply = chat.post_message(channel="#general", text="plan C", thread="M-2")
    assert [m["replies"] for m in chat.read_channel(channel="C-1")["items"]] == [2]
    assert ids(chat.read_thread(message_id="M-1")) == ["M-1", "M-2", reply["id"]]
    assert chat.post_message(channel="old", text="x") == 409
    assert chat.invite_user(channel="general", user="ana@x.com")["members"] == ["U-1", "U-2"]
    assert chat.invite_user(channel="general", user="U-2") == 409
    chat.send_direct(user="ana@x.com", text="hello")
    assert [(m["channel"], m["to"]) for m in chat.state["sent"]] == [("C-1", ""), ("", "U-2")]


def test_approvals(start):
    approvals = start("approvals")
    assert ids(approvals.list_requests(waiting_for_me=True)) == ["R-1", "R-3"]
    passed_on = approvals.approve_request(request_id="R-1")
    assert (passed_on["status"], passed_on["approvers"]) == ("pending", ["cfo"])
    # Another's step, one's own request, and a delegation that has ended.
    assert [approvals.approve_request(request_id=r) for r in ("R-1", "R-2", "R-4")] == [403] * 3
    assert approvals.approve_request(request_id="R-3")["status"] == "approved"
    assert approvals.reject_request(request_id="R-3", comment="no") == 409
    purchase = {"kind": "purchase", "title": "Desk", "details": ""}
    assert approvals.submit_request(reference="PO-1", **purchase) == 409
    request = approvals.submit_request(amount=1000, approvers=["friend"], **purchase)
    assert request["approvers"] == ["bo", "cfo"]


def test_web_search(start):
    results = start("web").WebSearch(query="team plan cost")["results"]
    assert [result["title"] for result in results] == ["Pricing", "Blog"]
    assert results[0]["snippet"] == "…The Team plan costs $12."


def test_web_fetch(start):
    web = start("web")
    for url in ("http://www.X.com/pricing/#top", "x.com/old"):
        assert web.WebFetch(url=url)["title"] == "Pricing"
    assert web.WebFetch(url="https://x.com/terms")["content"] == "Team plan terms."
    assert [web.WebFetch(url=f"x.com/{path}") for path in ("none", "loop", "paid")] == [
        404,
        502,
        502,
    ]


def test_a_long_page_comes_in_parts(start):
    text = " ".join(map(str, range(2000)))
    web = start("web", {"pages": [{"url": "x.com", "content": text}]})
    first, second, third = (web.WebFetch(url="x.com", page=page) for page in (1, 2, 3))
    assert (first["next_page"], second["next_page"], third) == (2, None, 404)
    assert first["content"] + second["content"] == text
