"""What is shared carries no secret that could have been known, and what is no secret stays readable."""

import base64
import json
import time
from urllib.parse import quote

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sessionview.demo.script import Script
from sessionview.export.documents import document
from sessionview.export.masking import MASK, Masker
from sessionview.export.options import Options
from tests.conftest import indexed
from tests.secret_forms import FORMS, HARMLESS, MIXED, RANDOM, SYMBOLS, WORD, made_up

SHARED = ["text", "markdown", "html"]
API_KEY = "sk-" + "ant-api03-" + RANDOM
KEY_LINES = [made_up(64, seed=5), made_up(30, seed=6) + "/" + made_up(33, seed=7), "Qm9w=="]
PRIVATE_KEY = "\n".join(["-----BEGIN RSA " + "PRIVATE KEY-----", *KEY_LINES, "-----END RSA " + "PRIVATE KEY-----"])


@pytest.fixture
def exported(root):
    def export(script, format, **options):
        script.save(root)
        history = indexed()
        return document(history, history.find(script.id), Options(format, **options))

    return export


def test_the_whole_value_is_masked_in_every_form_and_nothing_else():
    cases = [(form, form.replace("@@", value, 1)) for form, values in FORMS for value in values]
    wrong = [text for form, text in cases if Masker().text(text) != form.replace("@@", MASK, 1)]
    assert wrong == []


@pytest.mark.parametrize(
    "wrapped",
    [
        lambda text: "\r\n".join(["before", *text.split("\n"), "after"]),
        lambda text: "\n".join(f"{number:6}→{line}" for number, line in enumerate(text.split("\n"), 8)),
        lambda text: json.dumps({"output": f"before\n{text}\nafter"}),
    ],
    ids=["crlf", "listing", "json"],
)
def test_forms_are_known_as_tools_return_them(wrapped):
    texts = [wrapped(form.replace("@@", MIXED, 1)) for form, values in FORMS if MIXED in values]
    assert [text for text in texts if MIXED in Masker().text(text)] == []


FRAGMENTS = [*"\n\r\t \"'`\\=:;,@|<>()[]{}$&é\ud800", "password", "key", "curl -u ", "://", "\x1b[1m", MIXED, RANDOM]


@settings(max_examples=500, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=20).map("".join))
def test_any_text_keeps_its_lines(text):
    assert Masker().text(text).count("\n") == text.count("\n")


def test_code_hashes_counts_and_sentences_stay_readable():
    assert [Masker().text(text) for text in HARMLESS] == HARMLESS


def test_a_long_value_is_masked_to_its_end():
    value = made_up(9000)
    for form in "TOKEN=@@\nnext", '{"token": "@@"}', "run --token @@ now", "Authorization: Bearer @@", "a token=@@ b":
        assert Masker().text(form.replace("@@", value)) == form.replace("@@", MASK)


def test_a_value_is_masked_in_its_other_spellings():
    value = SYMBOLS + '"/'
    login = base64.b64encode(f"ada:{MIXED}".encode()).decode()
    masker = Masker()
    masker.text(f"DB_PASSWORD={value}\nAuthorization: Basic {login}")
    spellings = [quote(value, safe=""), json.dumps(value)[1:-1], base64.b64encode(value.encode()).decode(), MIXED]
    assert [masker.text(f"saw {spelling}.") for spelling in spellings] == [f"saw {MASK}."] * 4
    assert masker.count == 2


@pytest.mark.parametrize("value", ["sword", "postgres", "admin", "x9z"])
def test_a_short_or_stock_value_is_masked_everywhere_but_inside_other_words(value):
    masked = Masker().text(f"A_PASSWORD={value}\nTry {value}, not {value}s")
    assert masked == f"A_PASSWORD={MASK}\nTry {MASK}, not {value}s"


def test_a_value_that_is_a_name_for_secrets_is_masked_where_it_is_cited():
    masked = Masker().text('DB_PASS=secret\nIt is secret, or `secret`. A secret goes in {"secret": null}')
    assert masked == f'DB_PASS={MASK}\nIt is {MASK}, or `{MASK}`. A secret goes in {{"secret": null}}'


@pytest.mark.parametrize(
    "form, value",
    [
        ("db:\n  password: @@\n  host: a", "mySecretPassword"),
        ("db:\n  password: @@", "my.dotted.word"),
        ("db:\n  password: @@", "a,b;c9"),
        ("[db]\nuser = a\npassword = @@", "snake_case_word"),
        ("[mail]\nsecret : @@", "two words"),
        ("JWT_SECRET = @@", "keyboardcat"),
        ("SQL_PWD=@@", "Harb0ur(9)"),
        ('MAIL_KEY="@@"', WORD),
        ('PASSWORD="@@"', "My Password 1"),
        ("data:\n  dsn: @@\nkind: Secret\n---\nkind: ConfigMap\ndata:\n  mode: fast", "cG9zdGdyZXM="),
        ("The password is @@ for now.", WORD),
        ("Log in with the password @@, then look.", WORD),
        ("password for the router: @@", WORD),
        ("ADMINPASS=@@", WORD),
        ('{"SecretString": "@@"}', WORD),
        ('{"key": "@@"}', "s3cr3t-value-0042"),
        ("The key is @@", "Kx81-Pq02-Zr77"),
        ('psql "host=db password=@@ user=ada"', "mypassword"),
        ("deploy --token @@", WORD),
        ("https://a.invalid/?apikey=@@", "demoKey"),
        ('user, password = "ada", "@@"', WORD),
        ("The passphrase is @@.", "correct horse battery staple"),
        ("postgres://app:@@@db:5432/x", "p@ss/w0rd"),
        ("https://a.invalid/maps?key=@@", "mapkey123"),
        ("aws configure set aws_secret_access_key @@", "some/Secret+1"),
    ],
)
def test_values_that_look_like_code_or_words_are_known_by_their_place(form, value):
    assert Masker().text(form.replace("@@", value, 1) + f"\n\nSo {value}.") == (
        form.replace("@@", MASK, 1) + f"\n\nSo {MASK}."
    )


@pytest.mark.parametrize("form", ["openssl enc -pass pass:@@", "Set-Cookie: remember_token=@@; HttpOnly"])
def test_a_value_is_known_alone_where_a_wider_stretch_was_masked(form):
    masker = Masker()
    masker.text(form.replace("@@", WORD))
    assert (masker.text(f"So {WORD}."), masker.count) == (f"So {MASK}.", 1)


@pytest.mark.parametrize(
    "text",
    [
        "login({\n  user,\n  password: newPassword\n})",
        "import os\npassword = default_password",
        "Token: expired\n  secret: Uint8Array\nTOKEN = default_token",
        "The password is never written anywhere else.",
        "kind: ConfigMap\ndata:\n  mode: fast",
    ],
)
def test_the_same_shapes_in_code_and_sentences_stay_readable(text):
    assert Masker().text(text) == text


@pytest.mark.parametrize("format", SHARED)
def test_credentials_are_masked_everywhere_and_counted(exported, format):
    coloured = f"\x1b[1m{API_KEY[:5]}\x1b[31m{API_KEY[5:20]}\x1b[0m{API_KEY[20:]}"
    script = Script().prompt(f"{API_KEY} {'x' * 115} {API_KEY}").think(API_KEY).bash(f"KEY={API_KEY} make", coloured)
    script.edit("a.py", "k = 1\n", f"k = '{API_KEY}'\n").write("id", PRIVATE_KEY).read("id", PRIVATE_KEY)
    script.tool("mcp__db__login", {"auth": {"password": WORD}}, json.dumps({"pem": PRIVATE_KEY}))
    script.report(script.agent("Look", API_KEY).bash("env", API_KEY), API_KEY)
    script.persisted("env", "line\n" * 9000 + API_KEY).reply(f"`{API_KEY}`")
    masked = exported(script, format)
    kept = exported(script, format, mask=False)
    pieces = [RANDOM[:6], RANDOM[-6:], WORD, *(line[:6] for line in KEY_LINES)]
    assert [piece for piece in pieces if piece in masked.text] == []
    assert (masked.masked, "3 credentials masked" in masked.text) == (3, True)
    assert (kept.masked, API_KEY in kept.text) == (0, True)


@pytest.mark.parametrize("format", SHARED)
@pytest.mark.parametrize("options", [{}, {"tools": False}, {"turns": "1"}])
def test_a_value_is_masked_even_where_what_gave_it_away_is_left_out(exported, format, options):
    script = Script().prompt(f"Is {MIXED} right?").reply(f"Try **{MIXED}**, {WORD} or {RANDOM}.")
    kept = script.tip
    script.prompt(f"My password is {WORD}").reply("Noted.").tip = kept
    script.prompt("Look").bash("cat .env", f"DB_PASS={MIXED}")
    script.report(script.agent("Look", "Look around").bash("env", f"API_TOKEN={RANDOM}"), "Done.")
    page = exported(script, format, **options)
    assert [value for value in (MIXED, WORD, RANDOM) if value in page.text] == []
    assert page.masked == 3


@pytest.mark.parametrize("format", SHARED)
def test_a_title_that_stops_inside_a_secret_does_not_give_its_start_away(exported, format):
    script = Script().title(f"Why does {RANDOM[:14]}").prompt("Hi").bash("env", f"API_TOKEN={RANDOM}")
    assert RANDOM[:6] not in exported(script, format).text


@pytest.mark.parametrize(
    "arguments",
    [
        {"fields": [{"name": "Password", "value": WORD}]},
        {"args": ["login", "--password", WORD]},
        {"env": {"DB_PASSWORD": f'{WORD}"\n{WORD}'}},
        {"pin": 482913},
    ],
)
def test_a_tools_argument_is_known_by_its_name(exported, arguments):
    page = exported(Script().prompt("Hi").tool("mcp__a__b", arguments, "ok"), "markdown")
    assert (WORD in page.text, "482913" in page.text, page.masked) == (False, False, 1)


def test_json_is_exact(exported):
    assert json.loads(exported(Script().prompt(API_KEY), "json").text)["blocks"][0]["text"] == API_KEY


AWKWARD_UNITS = [
    *(
        "password",
        "password=",
        "password: ",
        'password="',
        "password='a\\",
        "key ",
        "token is ",
        "pass for a ",
        "key=(",
    ),
    *(
        "--password ",
        "<password>",
        "<a key>",
        "${KEY:-",
        "secret: |\n",
        "keys=['a',",
        "“password:“",
        'key="""',
        "key\n",
    ),
    *(
        "://a:",
        "://a:b@",
        ":",
        "cookie: a=b;",
        "cookie:",
        "bearer ",
        "auth=('",
        "curl ",
        "curl -a '",
        "echo a ",
        "mysql ",
    ),
    *("sk-", "eyJ", "eyJaaaaaaaaaaaa.", "SG.", "-----BEGIN PRIVATE " + "KEY-----", "| key ", "key,a\n", "\x1b]", "a"),
    *("kind: Secret\ndata:\n", "kind: Secret\ndata:\n a: ", "password is a ", "KEY=value\n", "\\", " "),
]


def seconds_to_mask(text):
    start = time.process_time()
    Masker().text(text)
    return time.process_time() - start


@pytest.mark.parametrize("unit", AWKWARD_UNITS)
def test_masking_takes_linear_time(unit):
    short = seconds_to_mask(unit * (4000 // len(unit)))
    long = seconds_to_mask(unit * (32_000 // len(unit)))
    assert long < 24 * short + 0.05
