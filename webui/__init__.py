"""Memory for DeepSeek Harness."""
