from dallah.infra.database import batches


def test_a_heavy_item_is_not_batched_with_light_ones(shop, monkeypatch):
    monkeypatch.setattr(batches, "TARGET_SECONDS", 1000)  # so that the clock plays no part
    written = []

    batches.in_batches([2, 2, 2, 2, 300, 1, 1], written.append, weigh=lambda item: item)

    assert written == [[2, 2], [2, 2], [300], [1, 1]]
