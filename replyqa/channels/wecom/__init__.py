"""What the WeCom channels and WeCom alerts share."""
