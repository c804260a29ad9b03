import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.urls.actions import Area, acts, areas
from crawler_project.urls.verbs import is_order

SITE = "http://site.test"


@pytest.mark.parametrize(
    "path",
    re.split(
        r"\s+",
        """/wp-admin/post.php?post=7&action=trash&_wpnonce=9f86d08188 /x?nonce=1
    /course/mod.php?sesskey=Ab3&hide=4 /index.php?title=Wren&action=rollback&from=Ada
    /doku.php?id=a&do=subscribe /c.php?action=deletecomment&c=3
    /index.php?option=com_users&task=user.logout /?add-to-cart=12 /cart/add/blue-mug /cart/clear
    /basket/remove?sku=a /index.php?route=checkout/cart/add&product_id=4 /list?delete=7
    /cart?remove_item=abc /posts/12/delete /delete/12 /delete.php?id=3 /delete_user.php?id=3
    /story/9/upvote /poll?vote=up /unsubscribe?uid=ada /p/3/add-to-cart?x=1
    /items/3f2504e0-4f89-11d3-9a0c-0305e82c3301/remove /seite?aktion=loeschen /cart?add=5
    /deleteItem/5 /index.php?q=node/5/delete /index.php?/users/delete/5 /page.php?page=delete&id=5
    /photo.jpg?action=delete /unsubscribe?email=a@b.test /AddToBasket/5
    /attachments/5/delete/photo.png /todo/5/complete /complete/5 /toggle_done/5 /completeTask/5
    /todo/5/mark-done /orders/7/cancel /cancelOrder.php?id=5 /jobs/7/retry /posts/5/unpin /?vote=3
    /?done=1 /list?like_id=8 /vote/3 /polls/7/vote/2 /en/5/remove /sql.php?sql_query=DROP+TABLE+birds""",
    ),
)
def test_clear_signs_count_for_everyone(path):
    assert acts(SITE + path, logged_in=False)
    assert acts(SITE + path, logged_in=True)


@pytest.mark.parametrize(
    "path",
    re.split(
        r"\s+",
        """/api/users/delete /wiki/Delete /logout /account/sign-out /user_logout.php
    /index.php?title=Special:UserLogout /deleteAccount /users/ada/follow
    /topics/7/archive /inbox/mark-all-read /abmelden /flag/7?token=a81Hk2mZ0q
    /viewforum.php?f=2&hash=9f86d081 /docs/15/sql-delete /Account/LogOff /index.php?page=logout
    /clear-cache /mark-all-as-read /page.php?hide=5 /stop/12 /cars?make=7
    /files/delete/report.pdf /x?id=3&0123456789abcdef0123456789abcdef=1 /docs/3/delete /tag/trash/2
    /hotels/del-mar?hotel_id=5 /congress/118/vote/45 /messages/5/read /job/site/build?delay=0sec
    /job/site/buildWithParameters /projects/wren/close /pipelines/nightly/run /sql.php?sql_query=x
    /?q=delete+from+birds /docs/7/close""",
    ),
)
def test_weak_signs_count_behind_a_login_only(path):
    assert not acts(SITE + path, logged_in=False)
    assert acts(SITE + path, logged_in=True)


@pytest.mark.parametrize(
    "path",
    re.split(
        r"\s+",
        """/ /blog/how-to-sign-off-an-email /blog/why-we-delete-old-logs /search?q=delete
    /index.php?title=Delete /index.php?title=Wren&action=history /docs/install /archive/12 /book/7
    /watch?v=123 /?mode=archive /cart /shop?remove_filter=size /icons/delete.png /js/logout.js
    /img/a.png?token=a81Hk2mZ0q /list?pageToken=a81Hk2mZ0q /log/?follow=0 /market/7 /markdown/7
    /a?token=REDACTED1_ /blog/add-to-cart-button-design /2024/05/vote-counts
    /list.php?id_annonce=123 /compare/change-log /delivery/7 /units/7 /address/7
    /inbox/unread /books/read/7 /forum?action=read&id=7 /docs/guide/build /en/latest/install /job/site/7
    /users/ada/posts /blog/7/cancel-culture /man-pages/man2/close.2.html
    /categories/drawing/markers /?q=create+a+table""",
    ),
)
def test_pages_are_pages(path):
    assert not acts(SITE + path, logged_in=False)
    assert not acts(SITE + path, logged_in=True)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/wp-admin/", {Area.ADMIN}),
        ("/wp-admin/edit.php?post_type=page", {Area.ADMIN}),
        ("/wp-admin/post.php?post=7&action=edit", {Area.ADMIN, Area.EDITOR}),
        ("/wp-admin/edit-comments.php?paged=2", {Area.ADMIN}),
        ("/wp-admin/comment.php?action=editcomment&c=3", {Area.ADMIN, Area.EDITOR}),
        ("/wp-admin/post-new.php", {Area.ADMIN, Area.EDITOR}),
        ("/doku.php?do=admin", {Area.ADMIN}),
        ("/node/7/edit", {Area.EDITOR}),
        ("/edit.php?id=7", {Area.EDITOR}),
        ("/author/admin/", set()),
        ("/whats-new", set()),
        ("/blog/how-to-edit-a-film", set()),
        ("/wp-admin/css/login.css", set()),
    ],
)
def test_areas(path, expected):
    assert areas(SITE + path) == expected


@pytest.mark.parametrize(
    "label", ["Delete this post", "Log me out", "Mark as read", "Move to Trash", "Cancel order"]
)
def test_labels_that_give_orders(label):
    assert is_order(label)


@pytest.mark.parametrize("label", ["Cancel", "Remove filters", "Delete a branch safely", "Start page", ""])
def test_labels_that_do_not(label):
    assert not is_order(label)


@given(st.text())
def test_a_login_only_adds_caution(rest):
    url = f"{SITE}/{rest}"
    assert acts(url, logged_in=True) >= acts(url, logged_in=False)
