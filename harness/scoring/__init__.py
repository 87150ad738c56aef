"""The judge: is an answer true, and how much of the truth do the answers hold?"""
