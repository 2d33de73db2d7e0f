"""What people type and choose. The use cases judge whether it makes sense."""
