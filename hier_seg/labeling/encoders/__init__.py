"""The pretrained transformer encoders, built from their safetensors files and run by OpenVINO."""
