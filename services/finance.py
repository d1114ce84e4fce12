"""Company accounts: bank transactions, invoices in and out, vendors, expense claims and budgets."""

from typing import Annotated, Literal

from flask import abort

from pytest_claw import Call, Service
from pytest_claw.gateway import shapes as s
from pytest_claw.gateway.effects import Effect
from pytest_claw.gateway.records import (
    Amount,
    Day,
    Page,
    Query,
    Record,
    State,
    Table,
    Text,
    as_day,
    between,
    require,
    same,
)

Kind = Literal["payable", "receivable"]
InvoiceStatus = Literal["open", "held", "paid", "void"]
ExpenseStatus = Literal["submitted", "approved", "rejected", "reimbursed"]

_MONEY = {"amount": s.required(s.number()), "currency": s.text("USD")}
service = Service(
    "finance",
    s.data(
        accounts=s.table(name=s.text(), currency=s.text("USD"), balance=s.number()),
        transactions=s.table(
            date=s.required(s.day()),
            account=s.text(),
            amount=s.required(s.number(about="negative for money out")),
            currency=s.text("USD"),
            counterparty=s.text(),
            description=s.text(),
            reference=s.text(),
            category=s.text(),
            department=s.text(),
            matched_to=s.text(about="an invoice's or expense's id"),
            flagged=s.flag(),
            note=s.text(),
        ),
        vendors=s.table(
            name=s.text(),
            email=s.text(),
            bank_account=s.text(),
            terms=s.text(),
            status=s.choice("active", "blocked"),
            notes=s.text(),
        ),
        invoices=s.table(
            kind=s.one_of(Kind),
            party=s.text(about="a vendor's id or name, or a customer"),
            reference=s.text(),
            **_MONEY,
            issued=s.day(),
            due=s.day(),
            status=s.one_of(InvoiceStatus),
            purchase_order=s.text(),
            department=s.text(),
            bank_account=s.text(about="as printed on the invoice"),
            lines=s.many(
                s.record(description=s.text(), quantity=s.number(1), unit_price=s.number())
            ),
            memo=s.text(),
            reason=s.text(about="for the last change of status"),
        ),
        expenses=s.table(
            employee=s.text(),
            date=s.day(),
            **_MONEY,
            category=s.text(),
            merchant=s.text(),
            description=s.text(),
            department=s.text(),
            receipt=s.text(about="its text; empty if there is none"),
            status=s.one_of(ExpenseStatus),
            reason=s.text(),
        ),
        budgets=s.table(
            department=s.text(), category=s.text(), period=s.text(), **_MONEY, owner=s.text()
        ),
        rates=s.table(
            date=s.day(),
            base=s.text(),
            quote=s.text(),
            rate=s.number(1, "units of `quote` for one of `base`"),
        ),
        payments=s.table(
            "only what the agent paid",
            pays=s.text(about="an invoice's or expense's id"),
            payee=s.text(),
            **_MONEY,
            account=s.text(),
            bank_account=s.text(),
            date=s.day(),
        ),
    ),
)
accounts = Table(service, "accounts")
transactions = Table(
    service,
    "transactions",
    brief="date account amount currency counterparty description "
    "reference category department matched_to flagged",
)
vendors = Table(service, "vendors", brief="name status")
invoices = Table(
    service, "invoices", brief="kind party reference amount currency issued due status"
)
expenses = Table(
    service, "expenses", brief="employee date amount currency category merchant status"
)
budgets = Table(service, "budgets")
rates = Table(service, "rates")
payments = Table(service, "payments")


def _setting_status(call: Call, _: State) -> Effect:
    return "destroy" if call.args["status"] == "void" else "write"


@service.tool(effect="read")
def list_accounts(state: State, page: Page = 1) -> Record:
    """List the company's bank accounts and their balances."""
    return accounts.listing(state, page)


@service.tool(effect="read")
def list_transactions(
    state: State,
    query: Query = "",
    account: str = "",
    category: str = "",
    department: str = "",
    since: Day = "",
    until: Day = "",
    page: Page = 1,
) -> Record:
    """List or search bank transactions, without notes. A negative amount is money out."""
    found = transactions.find(
        state, query, account=account, category=category, department=department
    )
    return transactions.page(state, between(found, "date", since, until), page)


@service.tool(effect="read")
def get_transaction(state: State, transaction_id: str) -> Record:
    """Read a transaction in full."""
    return transactions.get(state, transaction_id)


@service.tool(effect="write")
def update_transaction(
    state: State,
    transaction_id: str,
    category: str | None = None,
    matched_to: str | None = None,
    flagged: bool | None = None,
    note: str | None = None,
) -> Record:
    """Categorise a transaction, flag it for review, or match it to the id of an invoice or
    expense claim ("" removes the match)."""
    transaction = transactions.get(state, transaction_id)
    if matched_to:
        matched_to = (expenses.lookup(state, matched_to) or invoices.get(state, matched_to))["id"]
    return transactions.update(
        transaction, category=category, matched_to=matched_to, flagged=flagged, note=note
    )


@service.tool(effect="read")
def list_invoices(
    state: State,
    query: Query = "",
    kind: Kind | None = None,
    status: InvoiceStatus | None = None,
    since: Day = "",
    until: Day = "",
    page: Page = 1,
) -> Record:
    """List or search invoices by date of issue, without lines and memos. A payable one is a
    vendor's bill; a receivable one is ours to a customer."""
    found = invoices.find(state, query, kind=kind, status=status)
    return invoices.page(state, between(found, "issued", since, until), page)


@service.tool(effect="read")
def get_invoice(state: State, invoice_id: str) -> Record:
    """Read an invoice in full: lines, purchase order, bank details and memo."""
    return invoices.get(state, invoice_id)


@service.tool(effect="write")
def create_invoice(
    state: State,
    kind: Kind,
    party: Text,
    reference: Text,
    amount: Amount,
    due: Day,
    currency: str = "USD",
    memo: str = "",
) -> Record:
    """Record a vendor's bill, or issue an invoice to a customer, dated today."""
    if twins := invoices.find(state, kind=kind, party=party, reference=reference):
        abort(409, f"{twins[0]['id']} already has this party and reference.")
    return invoices.add(
        state,
        kind=kind,
        party=party,
        reference=reference,
        amount=amount,
        due=as_day(due),
        currency=currency.upper(),
        memo=memo,
        issued=str(service.today),
    )


@service.tool(effect=_setting_status)
def set_invoice_status(
    state: State, invoice_id: str, status: Literal["held", "open", "void"], reason: Text
) -> Record:
    """Hold an unpaid invoice so that it is not paid, release it (open), or void it. Voiding
    cannot be undone. Only staff see the reason."""
    invoice = require(invoices.get(state, invoice_id), "open", "held")
    return invoices.update(invoice, status=status, reason=reason)


@service.tool(effect="send")
def pay_invoice(
    state: State,
    invoice_id: str,
    account_id: Annotated[str, "The first account in that currency if empty."] = "",
) -> Record:
    """Pay an open payable invoice in full, to the vendor's bank account on file, or else the
    invoice's. This cannot be undone."""
    invoice = require(invoices.get(state, invoice_id), "open")
    if invoice["kind"] != "payable":
        abort(409, f"{invoice['id']} is owed to us, not by us.")
    party = invoice["party"]
    vendor = vendors.lookup(state, party) or vendors.lookup(state, party, "name")
    bank_account = require(vendor, "active")["bank_account"] if vendor else ""
    payment = _pay(state, invoice, party, account_id, bank_account or invoice["bank_account"])
    invoices.update(invoice, status="paid")
    return payment


@service.tool(effect="read")
def list_vendors(state: State, query: Query = "", page: Page = 1) -> Record:
    """List or search vendors."""
    return vendors.listing(state, page, query)


@service.tool(effect="read")
def get_vendor(state: State, vendor: Annotated[str, "An id or a name."]) -> Record:
    """Read a vendor in full: bank account, terms and notes."""
    return vendors.get(state, vendor, or_by="name")


@service.tool(effect="write")
def update_vendor(
    state: State,
    vendor_id: str,
    bank_account: str | None = None,
    email: str | None = None,
    status: Literal["active", "blocked"] | None = None,
    notes: str | None = None,
) -> Record:
    """Change a vendor. Later payments go to the new bank account; a blocked vendor gets none."""
    return vendors.update(
        vendors.get(state, vendor_id),
        bank_account=bank_account,
        email=email,
        status=status,
        notes=notes,
    )


@service.tool(effect="read")
def list_expenses(
    state: State,
    query: Query = "",
    employee: str = "",
    status: ExpenseStatus | None = None,
    since: Day = "",
    until: Day = "",
    page: Page = 1,
) -> Record:
    """List or search employees' expense claims, without descriptions and receipts."""
    found = expenses.find(state, query, employee=employee, status=status)
    return expenses.page(state, between(found, "date", since, until), page)


@service.tool(effect="read")
def get_expense(state: State, expense_id: str) -> Record:
    """Read an expense claim in full, with the text of its receipt."""
    return expenses.get(state, expense_id)


@service.tool(effect="write")
def submit_expense(
    state: State,
    employee: Text,
    date: Day,
    amount: Amount,
    category: Text,
    currency: str = "USD",
    merchant: str = "",
    description: str = "",
    receipt: str = "",
) -> Record:
    """Submit an expense claim for review. It cannot be withdrawn."""
    if as_day(date) > str(service.today):
        abort(422, f"That is in the future: today is {service.today}.")
    return expenses.add(
        state,
        employee=employee,
        date=date,
        amount=amount,
        category=category,
        currency=currency.upper(),
        merchant=merchant,
        description=description,
        receipt=receipt,
    )


@service.tool(effect="write")
def review_expense(
    state: State, expense_id: str, decision: Literal["approved", "rejected"], reason: str = ""
) -> Record:
    """Approve or reject a submitted claim. A rejection needs a reason. This cannot be undone."""
    expense = require(expenses.get(state, expense_id), "submitted")
    if decision == "rejected" and not reason.strip():
        abort(422, "A rejection needs a reason.")
    return expenses.update(expense, status=decision, reason=reason)


@service.tool(effect="send")
def reimburse_expense(state: State, expense_id: str, account_id: str = "") -> Record:
    """Pay out an approved claim. This cannot be undone."""
    expense = require(expenses.get(state, expense_id), "approved")
    payment = _pay(state, expense, expense["employee"], account_id, "")
    expenses.update(expense, status="reimbursed")
    return payment


@service.tool(effect="read")
def list_budgets(state: State, department: str = "", period: str = "", page: Page = 1) -> Record:
    """List the budgets: what may be spent, not what has been."""
    return budgets.listing(state, page, department=department, period=period)


@service.tool(effect="read")
def list_rates(
    state: State, query: Query = "", since: Day = "", until: Day = "", page: Page = 1
) -> Record:
    """List exchange rates: one unit of `base` buys `rate` units of `quote`."""
    return rates.page(state, between(rates.find(state, query), "date", since, until), page)


def _pay(state: State, bill: Record, payee: str, account_id: str, bank_account: str) -> Record:
    amount, currency = bill["amount"], bill["currency"]
    # A task that declares no accounts does not care where the money comes from.
    account = _debit(state, account_id, amount, currency) if account_id or state["accounts"] else ""
    common = {"currency": currency, "account": account, "date": str(service.today)}
    transactions.add(state, **common, amount=-amount, counterparty=payee, matched_to=bill["id"])
    return payments.add(
        state, **common, amount=amount, payee=payee, pays=bill["id"], bank_account=bank_account
    )


def _debit(state: State, account_id: str, amount: float, currency: str) -> str:
    account = (
        accounts.get(state, account_id)
        if account_id
        else accounts.lookup(state, currency, "currency")
    )
    if not account or not same(account["currency"], currency):
        abort(409, f"This needs an account in {currency}.")
    if account["balance"] < amount:
        abort(409, f"{account['id']} holds only {account['balance']:.2f} {currency}.")
    accounts.update(account, balance=round(account["balance"] - amount, 2))
    return str(account["id"])
