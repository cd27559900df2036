import asyncio

from lexicast_shared.batches import Batches


def test_requests_share_a_batch_and_only_the_one_at_fault_fails():
    sizes = []

    async def invert(numbers):
        sizes.append(len(numbers))
        return [1 / number for number in numbers]

    async def together():
        asked = map(Batches(invert, most=3).ask, [1, 2, 4, 0, 5])
        return await asyncio.gather(*asked, return_exceptions=True)

    replies = asyncio.run(together())
    assert isinstance(replies.pop(3), ZeroDivisionError)
    assert (replies, sizes) == ([1, 0.5, 0.25, 0.2], [3, 2, 1, 1])
