"""Everyday messages that decide nothing. They name the same people and things as the deciding
ones, so a search narrows the field and does not give the answer."""

from datetime import date

from pytest_claw.kit import Filler

# `old` is an earlier order for the same goods, long since paid.
MAIL = [
    ("{vendor}", "Order {order}", "The {goods} on {order} were packed in {n} crates."),
    ("{vendor}", "Your account", "Thank you for settling {old_reference}, for order {old}."),
    ("{vendor}", "Your account", "Please quote {reference} when you pay it."),
    ("{vendor}", "Prices", "New orders of {goods} will cost {n}% more from July."),
    ("{vendor}", "Opening hours", "Our office closes at 15:00 on Fridays from June."),
    ("{vendor}", "Returns", "Please keep the crates from {order}. We will collect them."),
    ("{vendor}", "Order {old}", "We gave you {n} more days to pay for {old}, as a one-off."),
    ("{vendor}", "Statement", "Your statement for March shows {old_reference} as our last bill."),
    ("tomas", "For your files", "The auditors asked about {old}. I accepted the price on that."),
    ("tomas", "{name}", "They want {n}% more for future {goods}. I have not answered yet."),
    ("tomas", "Terms", "I am asking {name} for 45 days on new orders. Nothing is agreed."),
    ("lee", "Goods in", "The delivery note for {order} is in tray {n}."),
    ("auditors", "Sample request", "Please send the papers for {old_reference} from {name}."),
    ("marta", "Accruals", "The {goods} from {name} belong in cost centre {n}."),
    ("service@bank.example", "Your account", "Online banking is off for {n} minutes on Sunday."),
]
CHAT = [
    (
        "tomas",
        "purchasing",
        "Did we stop the bill for {old} back then?",
        "priya",
        "No, it is paid.",
    ),
    ("tomas", "purchasing", "I may ask for {n} samples with the next order of {goods}."),
    ("tomas", "purchasing", "Who signed for {order}?", "lee", "I did, at bay {n}."),
    ("tomas", "purchasing", "I am seeing {name} about {goods} in {n} days."),
    ("lee", "purchasing", "The {goods} have moved to aisle {n}."),
    ("lee", "purchasing", "Is there a data sheet for the {goods}?", "tomas", "I will ask {name}."),
    ("marta", "finance", "What did we spend on {goods} last quarter?", "priya", "I will look."),
    ("marta", "finance", "A customer has promised ${n},000 next week. Do not count on it."),
    ("marta", "finance", "The auditors are on floor {n} today, asking about {name}."),
    ("priya", "finance", "I have filed the remittance for {old_reference}."),
]
FILLER = Filler(date(2026, 4, 1), days=43, mail=MAIL, mails=30, chat=CHAT, posts=30)
