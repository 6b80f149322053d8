"""What an assessor needs beside one result: changes between releases, packs and signatures."""
