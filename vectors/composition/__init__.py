"""From word vectors to phrases and sentences: composing, comparing and searching them."""
