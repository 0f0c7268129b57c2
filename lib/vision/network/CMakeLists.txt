target_sources(normprod_vision PRIVATE convolution.cpp network.cpp)
