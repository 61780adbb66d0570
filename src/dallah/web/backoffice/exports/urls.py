from dallah.web.backoffice.area import Area, Open, Page
from dallah.web.backoffice.exports import views

_ONE = "downloads/<int:file_id>/"

# Each view shows only the user's own files, and checks the right that their kind needs.
AREA = Area(
    pages=[
        Page("downloads/", views.DownloadList, "downloads", Open.TO_STAFF),
        Page(_ONE, views.download_page, "download", Open.TO_STAFF),
        Page(f"{_ONE}progress/", views.progress, "download_progress", Open.TO_STAFF),
        Page(f"{_ONE}file/", views.content, "download_file", Open.TO_STAFF),
        Page(f"{_ONE}delete/", views.delete, "download_delete", Open.TO_STAFF),
    ]
)
