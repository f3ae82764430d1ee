"""The compiled passes over a page's UTF-8 bytes.

Each is called as `scan(text, out, names)`, writes to `out` and returns the length written. None
writes more than it has read, so `out` needs only the length of `text`. `i` is the place read and
`n` the place written. Every search ahead is either consumed or bounded by the next construct of
its kind, which keeps the time linear.

numba does not notice an edit to a helper in another file: delete `__pycache__` here after one.
"""
