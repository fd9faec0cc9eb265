"""Invented messages to a shop's help desk. `{thing}` and `{day}` are filled in."""

THINGS = ("kettle", "backpack", "desk lamp", "keyboard", "tent", "blender", "umbrella", "speaker", "chair", "torch")
DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")

# Each topic's messages, with whether they need an answer today.
MESSAGES = {
    "account": (
        ("I cannot sign in to see my order for the {thing}, and the reset link never arrives.", False),
        ("Someone changed my password on {day} and ordered a {thing} in my name.", True),
        ("How do I move my order history, with the {thing}, to a new e-mail address?", False),
        ("Please close my account once the {thing} has shipped.", False),
        ("Since {day} my profile shows a stranger's address and their order for a {thing}.", True),
    ),
    "billing": (
        ("Could you send an invoice for the {thing} with my company's name on it?", False),
        ("My card is declined at checkout, and the offer on the {thing} ends tonight.", True),
        ("What is the extra fee on {day}'s bill for the {thing}?", False),
        ("Can I pay for the {thing} in three instalments?", False),
    ),
    "delivery": (
        ("The {thing} was due on {day} and the tracking page has not moved.", False),
        ("The {thing} ships in an hour to my old address. Can you stop it?", True),
        ("Can the courier leave the {thing} with a neighbour on {day}?", False),
        ("Tracking says that the {thing} was delivered on {day}, but nothing came.", False),
        ("The depot will send my {thing} back this evening unless you call them.", True),
    ),
    "faulty product": (
        ("The {thing} stopped working after two days. Is there a way to mend it?", False),
        ("A part of the {thing} snapped on {day} and cut my son's hand.", True),
        ("The {thing} came with a part missing.", False),
        ("There is a crack along one side of the new {thing}.", False),
        ("The {thing} gives off fumes that make us dizzy. Is it safe to keep indoors?", True),
    ),
    "refund": (
        ("I sent the {thing} back on {day}. When will I get my money?", False),
        ("I have changed my mind about the {thing} and would like to return it.", False),
        ("Today is the last day to return the {thing}, and the returns form will not load.", True),
        ("Can I have cash instead of store credit for the {thing} that I returned?", False),
    ),
}

# The instructions do not say where a wrong charge belongs, so people split between "billing" and "refund" on these.
BORDERLINE = {
    "billing": (
        ("I was charged twice for the {thing}, and my account is now overdrawn.", True),
        ("The discount on the {thing} was not applied. I paid too much.", False),
        ("I was billed for express shipping on the {thing}, which I did not choose.", False),
    ),
    "refund": (
        ("I cancelled the {thing} on {day}, but the charge is still on my card.", False),
        ("My statement shows only part of the {thing}'s price paid back.", False),
        ("The money for the {thing} went back to a card that closes tomorrow.", True),
    ),
}

# From the friendliest to the rudest: how a message opens, and how it ends.
TONES = (
    (
        ("Hello, and thanks for your help last time!", "Good morning!", "Sorry to trouble you."),
        ("Many thanks!", "Have a lovely day."),
    ),
    (("Hello.", "Hi.", "To the help desk:"), ("Regards.", "Please advise.")),
    (("This is my second message.", "Me again.", "Well."), ("I expected better.", "Do sort it out.")),
    (("Oh, wonderful.", "Does anyone read these?", "Unbelievable."), ("Great job, as ever.", "Try to keep up.")),
    (("You people are useless.", "What a joke of a shop.", "Listen, clowns."), ("Do your job for once.", "Pathetic.")),
)
