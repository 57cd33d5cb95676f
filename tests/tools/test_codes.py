from types import SimpleNamespace

import pytest

from gateway.tools.codes import HIDDEN, Mask

CALL = SimpleNamespace(agent=SimpleNamespace(grant=SimpleNamespace(one_time_codes=False)))


@pytest.mark.parametrize(
    ("template", "code"),
    [
        ("Your code is {}.", "4829"),
        ("Your PIN:{}", "2019"),
        ("G-{} is your Sample verification code", "482913"),
        ("Sample code: {}\n\n@example.com #{}", "482913"),
        ("Your Sample code {} expires in 10 minutes", "482-913"),
        ("Use {} to sign in", "482 913"),
        ("One-time password\n{}\nThanks", "4 8 2 9 1 3"),
        ("Confirmation code: {}", "QRS-TUV"),
        ("Your Guard code\n{}\n", "FKQWT"),
        ("Enter {} to verify", "a8F3k2"),
        ("Your code is {}, or open https://example.com/?c={}", "48291374"),
        ("Verify your address\n" + "Some words. " * 60 + "\n{}\nThanks", "482913"),
        ("{}", "482913"),
        ("The code for your order: {}", "482913"),
        ("Ihr Bestätigungscode lautet {}", "482913"),
        ("Tu código es {}", "482913"),
        ("Код: {}", "4829"),
        ("【样本】验证码{}，五分钟内有效", "482913"),
        ("認証コードは{}です", "４８２９１３"),
        ("رمز التحقق {}", "٤٨٢٩١٣"),
    ],
)
def test_a_code_is_masked_however_it_is_worded(template, code):
    text = template.replace("{}", code)
    assert Mask(CALL, text)(text) == template.replace("{}", HIDDEN)


@pytest.mark.parametrize(
    "text",
    [
        "Order 48151623 ships on 2027-03-04",
        "Our zip code is 20500",
        "Use promo code SPRING25",
        "The code review is on 2027-03-04 at 10:30, call 202-555-0101 or +12025550101",
        "Verified: you paid $1250.00",
        "See you in 2027",
        "Sign in to see order #48151623",
        "Your balance\n250000\nThanks",
    ],
)
def test_other_numbers_are_left_alone(text):
    assert Mask(CALL, text)(text) == text


def test_a_text_full_of_codes_shows_none():
    text = "Your codes:\n" + "\n".join(f"code {number}" for number in range(100_000, 100_500))
    assert not any(map(str.isdigit, Mask(CALL, text)(text)))
