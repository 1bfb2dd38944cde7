"""What our unpickler does about pickles that other Pythons wrote."""
