from dallah.web.backoffice.access import views
from dallah.web.backoffice.area import Area, Open, Page

AREA = Area(
    pages=[
        Page("login/", views.sign_in, "login", Open.TO_ANYONE),
        Page("welcome/<str:token>/", views.welcome, "welcome", Open.TO_ANYONE),
        Page("language/", views.switch_language, "language", Open.TO_ANYONE),
        Page("logout/", views.sign_out, "logout", Open.TO_STAFF, before_set_up=True),
        Page("password/", views.change_password, "password_change", Open.TO_STAFF),
    ]
)
