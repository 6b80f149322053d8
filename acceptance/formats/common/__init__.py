"""What all formats share: numbers, safe text, charts, pages and files."""
