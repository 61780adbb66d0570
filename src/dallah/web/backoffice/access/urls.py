from dallah.web.backoffice.access import by_link, two_step, views
from dallah.web.backoffice.area import Area, Open, Page

AREA = Area(
    pages=[
        Page("login/", views.sign_in, "login", Open.TO_ANYONE),
        Page("login/code/", two_step.enter_code, "login_code", Open.TO_ANYONE),
        Page("welcome/<str:token>/", views.welcome, "welcome", Open.TO_ANYONE),
        Page("join/<str:token>/", by_link.join, "join", Open.TO_ANYONE),
        Page("recover/<str:token>/", by_link.recover, "recover", Open.TO_ANYONE),
        Page("language/", views.switch_language, "language", Open.TO_ANYONE),
        Page("logout/", views.sign_out, "logout", Open.TO_STAFF, before_set_up=True),
        Page("password/", views.change_password, "password_change", Open.TO_STAFF),
        Page("two-step/", two_step.turn_on, "two_step", Open.TO_STAFF),
        Page("two-step/off/", two_step.turn_off, "two_step_off", Open.TO_STAFF),
    ]
)
