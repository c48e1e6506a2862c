"""Mining key-phrases, finding them in text and weighing them."""
